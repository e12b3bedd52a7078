import fc from 'fast-check';
import { expect, it } from 'vitest';
import { hashOf } from '../../lib/core/tfstate/page-draft.ts';
import { claimsOn, pagesOf, summaryOf } from '../../lib/core/tfstate/pages.ts';
import type { Claim } from '../../lib/core/tfstate/summary.ts';
import { read, resource, stateWith } from './files.ts';

function packed(claims: readonly Claim[], references: readonly string[]) {
  return summaryOf({}, pagesOf({ claims, references }));
}

async function referencesIn(state: string | object) {
  const reading = await read(state);
  return reading.status === 'read' ? reading.summary.references : reading;
}

const odd = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom(' ', '1', '\0', 'ÿ', '"', '\\', '\n', '名') }),
);
const claims = fc.record(
  {
    key: odd,
    address: odd,
    kind: fc.constantFrom('route', 'lb'),
    health: fc.constantFrom('healthy', 'tainted', 'deposed'),
    listed: fc.constant(true),
  },
  { requiredKeys: ['key', 'address', 'kind', 'health'] },
);

it('gives back any claims and references, and finds each by its id', () =>
  fc.assert(
    fc.property(fc.array(claims), fc.uniqueArray(odd), (given, references) => {
      const summary = packed(given, references);
      expect([summary.claims, summary.references]).toEqual([given, references]);
      for (const { key } of given) expect(claimsOn(summary, [key])).toEqual(given.filter((it) => it.key === key));
      for (const id of references) expect(pagesOf(summary)[0].hashes).toContain(hashOf(id));
    }),
    { seed: 1, numRuns: 300 },
  ));

it('loses nothing of claims that outgrow a draft and a page', () => {
  const given = Array.from({ length: 2500 }, (_, index) => ({
    key: `rtb-${index}`,
    kind: 'route_table',
    address: '名'.repeat(index % 1000 === 7 ? 50_000 : 40),
    health: 'healthy' as const,
  }));
  const summary = packed(given, []);
  expect(pagesOf(summary)).toHaveLength(3);
  expect(summary.claims).toEqual(given);
});

it('stores a repeated reference once, and both of two that share a hash', () => {
  const [one, other] = ['rtb-67e40f02', 'rtb-9d0416bb'];
  expect(hashOf(one)).toBe(hashOf(other));
  const [page] = pagesOf({ claims: [], references: [one, one, other] });
  expect(page.contents.references).toEqual([one, other]);
});

it('finds the ids in a text that a plain pattern finds', () => {
  const words = ['rtb-', 'vpc-', 'subnet-', 'sg-', 'net-', 'b-', '-', '0', '0123abcd', 'f', 'z', 'A', '/', '"', 'ü'];
  const pattern = /(?=((?:rtb|vpc|subnet|sg)-(?:[0-9a-f]{17}|[0-9a-f]{1,16}(?![0-9a-z]))))/g;
  return fc.assert(
    fc.asyncProperty(fc.string({ unit: fc.constantFrom(...words), maxLength: 60, size: 'max' }), async (text) => {
      const ids = new Set([...text.matchAll(pattern)].map(([, id]) => id));
      expect(await referencesIn(stateWith([resource('aws_iam_role', { text })]))).toEqual([...ids]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

it('claims a rule once, however often its peer is written', async () => {
  const rule = { security_group_id: 'sg-0a', protocol: '-1', cidr_blocks: ['10.0.0.0/8', '10.0.0.0/8'] };
  const reading = await read(stateWith([resource('aws_security_group_rule', rule)]));
  expect(reading).toMatchObject({ summary: { claims: [{ key: 'sg-0a_ingress_all_0_0_10.0.0.0/8' }] } });
});

it('reads keys and ids that are written with escapes', async () => {
  const state = JSON.stringify(stateWith([resource('aws_vpc', { id: 'vpc-0a' }, { status: 'tainted' })]));
  const reading = await read(state.replace(/"(?:type|attributes|status|id|vpc-0a)"/g, escaped));
  expect(reading).toMatchObject({
    summary: { claims: [{ key: 'vpc-0a', health: 'tainted' }], references: ['vpc-0a'] },
  });
});

function escaped(quoted: string) {
  return quoted.replace(/[^"]/g, (letter) => `\\u00${letter.charCodeAt(0).toString(16)}`);
}
