import type { Claim, StateSummary } from './summary.ts';

// A page is a run of entries: a mark, a text and a stop. A claim's text is `<key><kind> <address> <key length>`, and
// no kind has a space in it. Each is copied in as soon as it is found: a string that was cut from a state keeps all of
// its resource in memory.

const HEALTH = ['healthy', 'tainted', 'deposed'] as const;
const LISTED = 4;
const REFERENCE = 8;
/** Ends a text. UTF-8 has no such byte, so nothing needs escaping. */
const STOP = 0xff;
/** In UTF-8, for one unit of a string. */
const WIDEST = 3;

export type Contents = Pick<StateSummary, 'claims' | 'references'>;

/** Of an id's leading ASCII. Two ids with one hash only cost a needless unpacking. */
export function hashOf(id: string): number {
  return fnv1a(Buffer.from(id), 0, id.length);
}

/** It ends where ASCII does, so an id's length serves whether it was counted in bytes or in characters. */
function fnv1a(bytes: Buffer, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at] as number;
    if (byte > 0x7f) break;
    hash = Math.imul(hash ^ byte, 0x01000193);
  }
  return hash;
}

export class PageDraft {
  /** Of each claim's key and each reference. */
  readonly hashes: number[] = [];
  /** Where each reference's id starts, by its hash. */
  readonly #referenceAt = new Map<number, number>();
  #bytes = Buffer.allocUnsafe(32 * 1024);
  #size = 0;

  get bytes(): Buffer {
    return this.#bytes.subarray(0, this.#size);
  }

  claim({ key, kind, address, health, listed }: Claim): void {
    const text = `${key}${kind} ${address} ${key.length}`;
    const bytes = this.#begin(HEALTH.indexOf(health) + (listed ? LISTED : 0), WIDEST * text.length);
    const written = bytes.write(text, this.#size);
    this.hashes.push(fnv1a(bytes, this.#size, this.#size + key.length));
    this.#stop(written);
  }

  refer(source: Buffer, start: number, end: number): void {
    const hash = fnv1a(source, start, end);
    const earlier = this.#referenceAt.get(hash);
    if (earlier !== undefined && this.#holds(earlier, source, start, end)) return;
    const bytes = this.#begin(REFERENCE, end - start);
    for (let from = start, to = this.#size; from < end; from++, to++) bytes[to] = source[from] as number;
    this.#referenceAt.set(hash, this.#size);
    this.hashes.push(hash);
    this.#stop(end - start);
  }

  #begin(mark: number, room: number): Buffer {
    const needed = this.#size + room + 2;
    if (needed > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * needed);
    this.#bytes[this.#size++] = mark;
    return this.#bytes;
  }

  #stop(written: number): void {
    this.#size += written;
    this.#bytes[this.#size++] = STOP;
  }

  #holds(place: number, source: Buffer, start: number, end: number): boolean {
    const bytes = this.#bytes;
    let at = place;
    for (let from = start; from < end; from++) if (bytes[at++] !== source[from]) return false;
    return bytes[at] === STOP;
  }
}

export function readPage(bytes: Buffer): Contents {
  const claims: Claim[] = [];
  const references: string[] = [];
  for (let at = 0; at < bytes.length; ) {
    const end = bytes.indexOf(STOP, at);
    const [mark, text] = [bytes[at] as number, bytes.toString('utf8', at + 1, end)];
    if (mark === REFERENCE) references.push(text);
    else claims.push(claimIn(text, mark));
    at = end + 1;
  }
  return { claims, references };
}

function claimIn(text: string, mark: number): Claim {
  const addressEnd = text.lastIndexOf(' ');
  const keyEnd = Number(text.slice(addressEnd));
  const kindEnd = text.indexOf(' ', keyEnd);
  return {
    key: text.slice(0, keyEnd),
    ...(mark >= LISTED && { listed: true }),
    kind: text.slice(keyEnd, kindEnd),
    address: text.slice(kindEnd + 1, addressEnd),
    health: HEALTH[(mark % LISTED) as 0 | 1 | 2],
  };
}
