import { type Source, sourceOf } from '../bytes/piece.ts';
import type { JsonObject } from '../json.ts';
import { routeId, routeIdOfAttributes } from '../kinds/route.ts';

/** Takes each id where it lies. Most are repeats, and a string for each would slow the reading of every state. */
export interface Referrer {
  refer(bytes: Buffer, start: number, end: number): void;
}

const ID_DIGITS = 17;
/** What follows a table's id in a route's import id, and in Cloud Control's. */
const DESTINATION = /^[_|](pl-[0-9a-f]+|[0-9a-f.:]{2,45}\/\d{1,3})/i;
const MAX_DESTINATION = 64;
/** By last letter, so no two may end alike. */
const PREFIXES = Array.from<Buffer | undefined>({ length: 256 });
for (const text of ['rtb', 'vpc', 'subnet', 'sg']) PREFIXES[text.charCodeAt(text.length - 1)] = Buffer.from(text);
const IS_HEX = bytesLike(/[0-9a-f]/);
const IS_LETTER = bytesLike(/[a-z]/);
const IS_JOINER = bytesLike(/[_|]/);

function bytesLike(pattern: RegExp): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(pattern.test(String.fromCharCode(byte))));
}

/** Ids of routes, route tables, VPCs, subnets and security groups, alone or inside an ARN, a policy or a script. */
export function referToIds({ text, bytes, start }: Source, to: Referrer): void {
  for (let dash = text.indexOf('-', 1); dash !== -1; dash = text.indexOf('-', dash + 1)) {
    if (PREFIXES[bytes[start + dash - 1] as number]) referAround(bytes, start + dash, start + text.length, to);
  }
}

function referAround(bytes: Buffer, dash: number, limit: number, to: Referrer): void {
  const prefix = PREFIXES[bytes[dash - 1] as number] as Buffer;
  const start = dash - prefix.length;
  for (let index = 0; index < prefix.length; index++) if (bytes[start + index] !== prefix[index]) return;
  const longest = Math.min(dash + 1 + ID_DIGITS, limit);
  let end = dash + 1;
  while (end < longest && IS_HEX[bytes[end] as number]) end++;
  const next = bytes[end] as number;
  // An `aws_route`'s own id has a hash after its table's id, so 17 digits need no boundary.
  if (end === dash + 1 || (end <= dash + ID_DIGITS && IS_LETTER[next])) return;
  to.refer(bytes, start, end);
  if (!IS_JOINER[next]) return;
  const destination = DESTINATION.exec(bytes.toString('latin1', end, Math.min(end + MAX_DESTINATION, limit)))?.[1];
  referTo(routeId(bytes.toString('latin1', start, end), destination), to);
}

export function referTo(id: string | undefined, to: Referrer): void {
  if (id === undefined) return;
  const bytes = Buffer.from(id);
  to.refer(bytes, 0, bytes.length);
}

/** A data source's lists hold whatever is live, leaks included. Only its `filter` is a list that someone wrote. */
export function referToData(type: string, attributes: JsonObject, to: Referrer): void {
  const named = Object.entries(attributes).filter(([key, value]) => key === 'filter' || !Array.isArray(value));
  referToIds(sourceOf(named), to);
  if (type === 'aws_route') referTo(routeIdOfAttributes(attributes), to);
}
