import type { JsonObject } from '../json.ts';
import {
  BACKSLASH,
  END,
  KEY_END,
  KEY_START,
  NEXT,
  OPEN_ARRAY,
  OPEN_OBJECT,
  type Outline,
  QUOTE,
  ROW,
  START,
} from './outline.ts';

const FIRST_OF_NULL = 'n'.charCodeAt(0);

/** One value's JSON, in two forms: a string is the faster to search, and bytes the faster to read. */
export interface Source {
  /** A character for each byte, from `start` on. */
  readonly text: string;
  readonly bytes: Buffer;
  readonly start: number;
}

export function sourceOf(value: unknown): Source {
  const bytes = Buffer.from(JSON.stringify(value));
  return { text: bytes.toString('latin1'), bytes, start: 0 };
}

/** A JSON value that is parsed only as far as it is looked at. It lasts until its outline scans another. */
export class Piece {
  constructor(
    private readonly outline: Outline,
    private readonly row = 0,
  ) {}

  get isObject(): boolean {
    return this.#firstByte === OPEN_OBJECT;
  }

  get isArray(): boolean {
    return this.#firstByte === OPEN_ARRAY;
  }

  /** The member with this key, which is plain ASCII. As in `JSON.parse`, the last of two wins. */
  get(key: string): Piece | undefined {
    if (!this.isObject) return undefined;
    const { outline } = this;
    const { rows } = outline;
    let found = 0;
    for (let row = this.row + ROW, end = rows[this.row + NEXT] as number; row < end; row = rows[row + NEXT] as number) {
      if (hasKey(outline, row, key)) found = row;
    }
    return found === 0 ? undefined : new Piece(outline, found);
  }

  /** `get` for each of these keys, in one pass. */
  pick(keys: readonly string[]): (Piece | undefined)[] {
    const found = keys.map((): Piece | undefined => undefined);
    if (!this.isObject) return found;
    const { outline } = this;
    const { rows } = outline;
    for (let row = this.row + ROW, end = rows[this.row + NEXT] as number; row < end; row = rows[row + NEXT] as number) {
      let index = 0;
      while (index < keys.length && !hasKey(outline, row, keys[index] as string)) index++;
      if (index < keys.length) found[index] = new Piece(outline, row);
    }
    return found;
  }

  /** A list's items, or an object's values. */
  children(): Piece[] {
    const { rows } = this.outline;
    const end = rows[this.row + NEXT] as number;
    const children: Piece[] = [];
    for (let row = this.row + ROW; row < end; row = rows[row + NEXT] as number)
      children.push(new Piece(this.outline, row));
    return children;
  }

  value(): unknown {
    const { bytes, rows } = this.outline;
    const start = rows[this.row + START] as number;
    const end = rows[this.row + END] as number;
    if (bytes[start] === FIRST_OF_NULL) return null;
    if (bytes[start] === QUOTE && isPlain(bytes, start, end)) return this.outline.latin1(start + 1, end - 1);
    return JSON.parse(bytes.toString(undefined, start, end));
  }

  /** Like `value`, for an object: each member is parsed when it is read. */
  lazy(): JsonObject {
    return new Proxy(this, LAZY) as unknown as JsonObject;
  }

  /** Its JSON, in which every letter, digit and dash stands for itself. */
  source(): Source {
    const { bytes, rows, hasUnicodeEscape } = this.outline;
    if (hasUnicodeEscape) return sourceOf(this.value());
    const start = rows[this.row + START] as number;
    return { text: this.outline.latin1(start, rows[this.row + END] as number), bytes, start };
  }

  get #firstByte(): number | undefined {
    return this.outline.bytes[this.outline.rows[this.row + START] as number];
  }
}

function hasKey({ bytes, rows, hasUnicodeEscape }: Outline, row: number, key: string): boolean {
  const start = (rows[row + KEY_START] as number) + 1;
  const end = (rows[row + KEY_END] as number) - 1;
  if (end - start !== key.length) return hasUnicodeEscape && unescapesTo(bytes, start, end, key);
  for (let index = 0; index < key.length; index++) if (bytes[start + index] !== key.charCodeAt(index)) return false;
  return true;
}

function unescapesTo(bytes: Buffer, start: number, end: number, key: string): boolean {
  return !isPlain(bytes, start, end) && JSON.parse(bytes.toString(undefined, start - 1, end + 1)) === key;
}

/** Whether these bytes are their own text: ASCII, with no escape. */
function isPlain(bytes: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] === BACKSLASH || (bytes[at] as number) > 0x7f) return false;
  return true;
}

const LAZY: ProxyHandler<Piece> = {
  get: (piece, key) => (typeof key === 'string' ? piece.get(key)?.value() : undefined),
  has: (piece, key) => typeof key === 'string' && piece.get(key) !== undefined,
  ownKeys: (piece) => Object.keys(piece.value() as JsonObject),
  getOwnPropertyDescriptor: (piece, key) => {
    const member = typeof key === 'string' ? piece.get(key) : undefined;
    return member && { value: member.value(), enumerable: true, configurable: true, writable: true };
  },
  getPrototypeOf: () => Object.prototype,
};
