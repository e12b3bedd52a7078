import { BadBytes } from '../bytes/decode.ts';
import { type Piece, sourceOf } from '../bytes/piece.ts';
import { BYSTANDER_STAKES } from '../failures/bystanders.ts';
import { isObject, type JsonObject, listAt, textAt } from '../json.ts';
import { KINDS } from '../kinds/registry.ts';
import type { KindName, Stake } from '../kinds/spec.ts';
import { groupBy } from '../lists.ts';
import { hclString } from '../text.ts';
import { nest } from './flat.ts';
import { type Referrer, referToData, referToIds } from './references.ts';
import type { Claim } from './summary.ts';

/** Takes what one resource claims and refers to. */
export interface Findings extends Referrer {
  claim(claim: Claim): void;
}

interface Claimant {
  readonly type: string;
  readonly kind: KindName;
  readonly stakesOf: (attributes: JsonObject) => readonly Stake[];
}

const CLAIMANTS = groupBy<Claimant>(
  [
    ...KINDS.flatMap(({ kind, stakes }) =>
      Object.entries(stakes).map(([type, stakesOf]) => ({ type, kind, stakesOf })),
    ),
    ...BYSTANDER_STAKES,
  ],
  ({ type }) => type,
);

/** Valid JSON that Terraform would not have written. What cannot be understood might own anything. */
export function misshapen(): BadBytes {
  return new BadBytes('malformed', 'part of it is not laid out as Terraform writes it');
}

const RESOURCE_KEYS = ['mode', 'type', 'name', 'module', 'instances'];
const INSTANCE_KEYS = ['attributes', 'index_key', 'deposed', 'status'];

/** One item of `resources` in format 4. */
export function reduceResource(resource: Piece, findings: Findings): void {
  const [storedMode, storedType, name, module, instances] = resource.pick(RESOURCE_KEYS);
  const mode = storedMode?.value();
  const type = storedType?.value();
  const isManaged = mode === 'managed';
  if ((!isManaged && mode !== 'data') || typeof type !== 'string' || !instances) throw misshapen();
  if (!instances.isArray && instances.value() !== null) throw misshapen();
  const claimants = isManaged ? CLAIMANTS.get(type) : undefined;
  const base = claimants && addressOf(module?.value() ?? '', type, name?.value());
  for (const instance of instances.children()) {
    const [modern, index, deposed, status] = instance.pick(INSTANCE_KEYS);
    const stored = modern?.isObject ? modern : instance.get('attributes_flat');
    if (!stored?.isObject) {
      if (claimants || !instance.isObject) throw misshapen();
      continue;
    }
    if (!isManaged) {
      const attributes = stored.value() as JsonObject;
      referToData(type, stored === modern ? attributes : nest(attributes), findings);
      continue;
    }
    referToIds(stored.source(), findings);
    if (!claimants) continue;
    const attributes = stored === modern ? stored.lazy() : nest(stored.value() as JsonObject);
    stake(claimants, attributes, base + indexOf(index?.value()), healthOf(deposed?.value(), status?.value()), findings);
  }
}

/** One member of a module's `resources` in formats 1 to 3. Its addresses lack the module's path. */
export function reduceOldResource(key: string, resource: Piece, findings: Findings): void {
  const [, data, type, name, index] = key.match(/^(data\.)?([^.]+)\.(.+?)(?:\.(\d+))?$/) ?? [];
  const entry = resource.value();
  if (!type || !isObject(entry) || !['primary', 'tainted', 'deposed'].some((it) => it in entry)) throw misshapen();
  const address = `${type}.${name}${index ? `[${index}]` : ''}`;
  const claimants = data ? undefined : CLAIMANTS.get(type);
  for (const place of ['primary', 'tainted', 'deposed'] as const) {
    for (const instance of listAt(entry, place)) {
      if (instance === null) continue;
      if (!isObject(instance)) throw misshapen();
      const own = isObject(instance.attributes) ? instance.attributes : {};
      const flat = { ...own, id: textAt(own, 'id') ?? instance.id };
      if (data) referToData(type, nest(flat), findings);
      else referToIds(sourceOf(flat), findings);
      if (!claimants) continue;
      const health = place === 'primary' ? (instance.tainted ? 'tainted' : 'healthy') : place;
      stake(claimants, nest(flat), address, health, findings);
    }
  }
}

function stake(
  claimants: readonly Claimant[],
  attributes: JsonObject,
  address: string,
  health: Claim['health'],
  to: Findings,
): void {
  for (const { kind, stakesOf } of claimants) {
    for (const { key, listed } of stakesOf(attributes)) to.claim({ key, listed, kind, address, health });
  }
}

function addressOf(module: unknown, type: string, name: unknown): string {
  if (typeof module !== 'string' || typeof name !== 'string') throw misshapen();
  return module ? `${module}.${type}.${name}` : `${type}.${name}`;
}

function indexOf(key: unknown): string {
  if (key === undefined || key === null) return '';
  if (typeof key === 'number') return `[${key}]`;
  if (typeof key === 'string') return `[${hclString(key)}]`;
  throw misshapen();
}

function healthOf(deposed: unknown, status: unknown): Claim['health'] {
  if (deposed) return 'deposed';
  return status === 'tainted' ? 'tainted' : 'healthy';
}
