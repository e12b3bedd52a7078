import type { Call } from '../cloudtrail/call.ts';
import { isObject, type JsonObject, valueAt } from '../json.ts';
import { distinct } from '../lists.ts';
import type { Stake } from './spec.ts';

/**
 * Every value at a dotted path, through lists. CloudTrail has two layouts: older calls hold lists in `items`, and
 * newer ones capitalise their request's fields, hold lists in `item` and values in `content`.
 */
export function valuesAt(root: unknown, path: string): unknown[] {
  return descend(opened(root, []), path);
}

// Loops, as these run for every instance in every state, and `flatMap` is ten times slower.
function descend(roots: unknown[], path: string): unknown[] {
  let values = roots;
  for (const key of path.includes('.') ? path.split('.') : [path]) {
    if (!key) continue;
    const found: unknown[] = [];
    for (const value of values) {
      if (isObject(value)) opened(value[key] ?? value[key.charAt(0).toUpperCase() + key.slice(1)], found);
    }
    values = found;
  }
  return values;
}

function opened(value: unknown, into: unknown[]): unknown[] {
  if (value === undefined || value === null) return into;
  const inner = isObject(value) ? (value.items ?? value.item ?? value.content ?? value) : value;
  if (!Array.isArray(inner)) into.push(inner);
  else {
    for (const entry of inner) {
      const content: unknown = (isObject(entry) ? entry.content : undefined) ?? entry;
      if (Array.isArray(content)) into.push(...content);
      else into.push(content);
    }
  }
  return into;
}

export function textsAt(root: unknown, ...paths: readonly string[]): string[] {
  const roots = opened(root, []);
  const texts: string[] = [];
  for (const path of paths) {
    for (const value of descend(roots, path)) if (typeof value === 'string' && value !== '') texts.push(value);
  }
  return texts.length > 1 ? distinct(texts) : texts;
}

/** Newer EC2 calls wrap their request and their response in an object named after the call. */
export function unwrapped(call: Call): { request: unknown; response: unknown } {
  return {
    request: valueAt(call.request, `${call.name}Request`) ?? call.request,
    response: valueAt(call.response, `${call.name}Response`) ?? call.response,
  };
}

function isId(text: string): boolean {
  return /^[a-z]{1,8}-[0-9a-z]{1,32}$/.test(text);
}

/** The EC2 ids at these paths. Whatever else stands there is dropped: it may be any text, or a secret. */
export function idsAt(root: unknown, ...paths: readonly string[]): string[] {
  return textsAt(root, ...paths).filter(isId);
}

/** For a Terraform type that owns the ids in these attributes. */
export function owns(...paths: readonly string[]): (attributes: JsonObject) => Stake[] {
  // Not `idsAt`: looking for CloudTrail's wrappers, among a resource's many attributes or in a bare id, is slow.
  const steps = paths.map((path) => path.split(/\.(.*)/)).map(([name = '', rest = '']) => ({ name, rest }));
  return (attributes) => {
    const keys: string[] = [];
    for (const { name, rest } of steps) {
      const value = attributes[name];
      if (!value) continue;
      for (const key of typeof value === 'string' && !rest ? [value] : textsAt(value, rest))
        if (isId(key)) keys.push(key);
    }
    return (keys.length > 1 ? distinct(keys) : keys).map((key) => ({ key }));
  };
}
