import { BadBytes } from './decode.ts';

// Checks one JSON value as strictly as `JSON.parse` does, and notes where its parts lie without building them.
// Building is most of what parsing costs, and few of a state's attributes are ever looked at.

const MAX_DEPTH = 1000;
const MAX_VALUES = 8_000_000;
/** The bytes ended before the value did. */
export const INCOMPLETE = -1;

/** Each noted value has a row of these columns. `NEXT` is the row after its last descendant. */
export const KEY_START = 0;
export const KEY_END = 1;
export const START = 2;
export const END = 3;
export const NEXT = 4;
export const ROW = 5;

export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_ARRAY = 0x5b;
export const OPEN_OBJECT = 0x7b;
/** From either opening bracket to its closing one. */
export const TO_CLOSE = 2;
export const BACKSLASH = 0x5c;
const SPACE = 0x20;

/** By first letter. */
const WORDS = Array.from<Buffer | undefined>({ length: 256 });
for (const word of ['true', 'false', 'null']) WORDS[word.charCodeAt(0)] = Buffer.from(word);
const NULL = Buffer.from('null').readInt32LE();

export class MalformedJson extends BadBytes {
  constructor(readonly offset: number) {
    super('malformed', 'it is not valid JSON');
  }
}

export function skipSpace(bytes: Uint8Array, from: number): number {
  let at = from;
  for (const { length } = bytes; at < length; at++) {
    const byte = bytes[at];
    if (byte !== SPACE && byte !== 0x0a && byte !== 0x0d && byte !== 0x09) break;
  }
  return at;
}

export class Outline {
  bytes: Buffer = Buffer.alloc(0);
  rows = new Int32Array(512 * ROW);
  /** Whether any string has a `\u` escape, so that equal text may have different bytes. */
  hasUnicodeEscape = false;
  #latin1: string | undefined;
  /** The bytes again, to be read four at a time. */
  #words: DataView = new DataView(new ArrayBuffer(0));

  /** Outlines the value that starts at `from`, in place of the last one. Returns its end, or `INCOMPLETE`. */
  scan(bytes: Buffer, from: number): number {
    if (bytes !== this.bytes) this.#words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const words = this.#words;
    this.bytes = bytes;
    this.hasUnicodeEscape = false;
    this.#latin1 = undefined;
    const { length } = bytes;
    let { rows } = this;
    let at = from;
    let free = 0;
    let depth = 0;
    // While a list or object is open, its `NEXT` holds the row of its parent.
    let parent = -1;
    let close = 0;
    for (;;) {
      if (free === rows.length) rows = this.#grow();
      const row = free;
      free += ROW;
      if (close === OPEN_OBJECT + TO_CLOSE) {
        if (at >= length) return INCOMPLETE;
        if (bytes[at] !== QUOTE) throw new MalformedJson(at);
        rows[row + KEY_START] = at;
        at = this.#endOfString(bytes, words, at);
        rows[row + KEY_END] = at;
        if (at >= length) return INCOMPLETE;
        if (bytes[at] !== COLON) at = skipSpace(bytes, at);
        if (at >= length) return INCOMPLETE;
        if (bytes[at] !== COLON) throw new MalformedJson(at);
        if (++at < length && bytes[at] === SPACE) at++;
      }
      if (at >= length) return INCOMPLETE;
      if ((bytes[at] as number) <= SPACE) at = skipSpace(bytes, at);
      if (at >= length) return INCOMPLETE;
      const first = bytes[at] as number;
      rows[row + START] = at;
      if (first === OPEN_OBJECT || first === OPEN_ARRAY) {
        if (++depth > MAX_DEPTH)
          throw new BadBytes('too-large', `it is nested over ${MAX_DEPTH} deep, which is the limit`);
        rows[row + NEXT] = parent;
        parent = row;
        close = first + TO_CLOSE;
        at = skipIndent(bytes, words, at + 1);
        if (at >= length) return INCOMPLETE;
        if (bytes[at] !== close) continue;
      } else {
        if (first === QUOTE) at = this.#endOfString(bytes, words, at);
        else at = at + 4 <= length && words.getInt32(at, true) === NULL ? at + 4 : endOfLiteral(bytes, at);
        if (at > length) return INCOMPLETE;
        rows[row + END] = at;
        rows[row + NEXT] = free;
        if (depth === 0) return at;
      }
      for (;;) {
        if (at < length && bytes[at] !== COMMA) at = skipIndent(bytes, words, at);
        if (at >= length) return INCOMPLETE;
        const byte = bytes[at++];
        if (byte === COMMA) break;
        if (byte !== close) throw new MalformedJson(at - 1);
        const closed = parent;
        parent = rows[closed + NEXT] as number;
        rows[closed + END] = at;
        rows[closed + NEXT] = free;
        if (--depth === 0) return at;
        close = (bytes[rows[parent + START] as number] as number) + TO_CLOSE;
      }
      at = skipIndent(bytes, words, at);
    }
  }

  /**
   * A character for each byte. The whole value is decoded once, as a call to Node for each part would cost more. So
   * whoever keeps the result keeps all of the value in memory.
   */
  latin1(start: number, end: number): string {
    const first = this.rows[START] as number;
    this.#latin1 ??= this.bytes.toString('latin1', first, this.rows[END]);
    return this.#latin1.slice(start - first, end - first);
  }

  /** Past the end of the bytes if they end first. */
  #endOfString(bytes: Buffer, words: DataView, from: number): number {
    const at = skipText(words, from + 1, bytes.length);
    return at < bytes.length && bytes[at] === QUOTE ? at + 1 : this.#endOfOddString(bytes, at);
  }

  /** One with an escape, or one that nears the end of the bytes. */
  #endOfOddString(bytes: Buffer, from: number): number {
    const { length } = bytes;
    for (let at = from; at < length; at = skipText(this.#words, at + 1, length)) {
      const byte = bytes[at] as number;
      if (byte === QUOTE) return at + 1;
      if (byte < SPACE) throw new MalformedJson(at);
      if (byte === BACKSLASH && ++at < length) this.#checkEscape(bytes, at);
    }
    return length + 1;
  }

  #checkEscape(bytes: Buffer, at: number): void {
    if (bytes[at] === QUOTE) return;
    const letter = String.fromCharCode(bytes[at] as number);
    if ('\\/bfnrt'.includes(letter)) return;
    if (letter !== 'u' || /[^\da-f]/i.test(bytes.toString('latin1', at + 1, at + 5))) throw new MalformedJson(at);
    this.hasUnicodeEscape = true;
  }

  #grow(): Int32Array<ArrayBuffer> {
    if (this.rows.length >= MAX_VALUES * ROW) {
      throw new BadBytes('too-large', `one part of it has over ${MAX_VALUES / 1e6} million values, which is the limit`);
    }
    const rows = new Int32Array(Math.min(this.rows.length * 4, MAX_VALUES * ROW));
    rows.set(this.rows);
    this.rows = rows;
    return rows;
  }
}

/** `skipSpace`, for where a line ends: half of a state is indentation. */
function skipIndent(bytes: Buffer, words: DataView, from: number): number {
  const last = bytes.length - 4;
  if (from > last || bytes[from] !== 0x0a) return skipSpace(bytes, from);
  let at = from + 1;
  for (; at <= last; at += 4) {
    const others = words.getInt32(at, true) ^ 0x20202020;
    if (others === 0) continue;
    at += firstMarked(others);
    if ((bytes[at] as number) > SPACE) return at;
    break;
  }
  return skipSpace(bytes, at);
}

/** To the first quote, backslash or control character, or to where fewer than four bytes are left. */
function skipText(words: DataView, from: number, length: number): number {
  let at = from;
  for (const last = length - 4; at <= last; at += 4) {
    const word = words.getInt32(at, true);
    // A subtraction sets the top bit of a byte that was below what is taken from it. Flipping one bit makes a quote
    // the next after the control characters, and flipping all of a backslash's makes it zero.
    const below = ((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101);
    const marks = below & ~word & 0x80808080;
    if (marks !== 0) return at + firstMarked(marks);
  }
  return at;
}

/** Which of four bytes is the first that is not zero. */
function firstMarked(word: number): number {
  return (31 - Math.clz32(word & -word)) >> 3;
}

/** The end of a word or a number. Past the end of the bytes if it may go on after them. */
function endOfLiteral(bytes: Buffer, from: number): number {
  const word = WORDS[bytes[from] as number];
  if (!word) return endOfNumber(bytes, from);
  for (let index = 1; index < word.length && from + index < bytes.length; index++) {
    if (bytes[from + index] !== word[index]) throw new MalformedJson(from + index);
  }
  return from + word.length;
}

function endOfNumber(bytes: Buffer, from: number): number {
  const { length } = bytes;
  let at = bytes[from] === 0x2d ? from + 1 : from;
  at = at < length && bytes[at] === 0x30 ? at + 1 : endOfDigits(bytes, at);
  if (at < length && bytes[at] === 0x2e) at = endOfDigits(bytes, at + 1);
  if (at < length && (bytes[at] === 0x65 || bytes[at] === 0x45)) {
    at = endOfDigits(bytes, bytes[at + 1] === 0x2b || bytes[at + 1] === 0x2d ? at + 2 : at + 1);
  }
  return at < length ? at : length + 1;
}

function endOfDigits(bytes: Buffer, from: number): number {
  let at = from;
  while (at < bytes.length && (bytes[at] as number) >= 0x30 && (bytes[at] as number) <= 0x39) at++;
  if (at === from && at < bytes.length) throw new MalformedJson(at);
  return at;
}
