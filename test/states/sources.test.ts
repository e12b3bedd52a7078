import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../lib/core/time.ts';
import { account, ownership, reasons, statuses } from './account.ts';
import { holding, json, resource, sealed, stateWith, underPassphrase } from './files.ts';

const KEY = 'arn:aws:kms:eu-west-1:111122223333:key/0a-1b';
const SECRET = 'arn:aws:secretsmanager:us-east-1:111122223333:secret:tofu-AbCdEf';
const ROLE = 'arn:aws:iam::999988887777:role/reader';

describe('keys', () => {
  it('reads the watched keys of each source, once', async () => {
    const { cloud, bucket, view, reads } = await account(
      { prefixes: ['prod/', 'prod/eu/', 'env:/'], exclude: ['**/old/**', '**/*.log'] },
      { bucket: 'far', region: 'us-east-1' },
    );
    for (const key of ['prod/eu/a', 'env:/x/a', 'dev/a', 'prod/old/.a', 'prod/a.log'])
      bucket.put(key, holding('rtb-1'));
    cloud.s3.bucket('far', { region: 'us-east-1' }).put('b', holding('rtb-2'));
    const expected = ['s3://states/prod/eu/a read', 's3://states/env:/x/a read', 's3://far/b read'];
    expect(statuses(await view())).toEqual(expected);
    expect(reads()).toHaveLength(3);
  });

  it.each(['a b+c', 'équipe/状態', '100%/a?b#c&d', 'a//b/../c', '/rooted', 'line\nbreak\u0001', '<a>', '007'])(
    'reads the key %j',
    async (key) => {
      const { bucket, view } = await account();
      bucket.put(key, holding('rtb-1'));
      expect(statuses(await view())).toEqual([`s3://states/${key} read`]);
    },
  );

  it('fetches no folder marker or empty object, and finds no state among them', async () => {
    const { bucket, view, reads } = await account();
    for (const key of ['prod/', 'prod/terraform.tfstate']) bucket.put(key, '');
    expect(reasons(await view())).toEqual(['no state was found']);
    expect(reads()).toEqual([]);
  });

  it('follows a bucket to its region, once', async () => {
    const { cloud, view } = await account();
    cloud.s3.bucket('states', { region: 'us-west-2' }).put('a', holding('rtb-1'));
    expect(ownership(await view(), 'rtb-1')).toBe('managed');
    expect(cloud.calls.filter(({ error }) => error === 'PermanentRedirect')).toHaveLength(1);
  });

  it('spends one small read on a large file that is no state, once', async () => {
    const { bucket, view, reads, coldStart } = await account();
    const filler = Array.from({ length: 150_000 }, (_, index) => Math.imul(index, 0x9e3779b1));
    const state = json(stateWith([resource('aws_iam_role', { filler }), resource('aws_route_table', { id: 'rtb-1' })]));
    bucket.put('dump.json', json({ rows: filler }));
    bucket.put('dump.json.gz', gzipSync(json({ rows: filler }), { level: 0 }));
    bucket.put('state', state);
    expect(ownership(await view(), 'rtb-1')).toBe('managed');
    expect(reads()).toEqual([
      'dump.json bytes=0-131071',
      'dump.json.gz bytes=0-131071',
      'state',
      'state bytes=0-131071',
    ]);
    bucket.put('state', `${state}\n`);
    await coldStart().view(Infinity);
    expect(reads()).toEqual(['state']);
  });
});

describe('stale copies', () => {
  it('lets a backup keep a resource alive, but not make one an orphan', async () => {
    const { bucket, view } = await account();
    bucket.put('terraform.tfstate.backup', holding('rtb-1'));
    const seen = await view();
    expect([ownership(seen, 'rtb-1'), ownership(seen, 'rtb-2')]).toEqual(['managed', 'unknown']);
  });

  it('knows a copy by its lineage and serial, however late it was made', async () => {
    const { bucket, view, pass } = await account();
    for (const [key, serial] of [
      ['live', 2],
      ['older', 1],
      ['same', 2],
      ['x.tfstate.backup', 3],
    ]) {
      bucket.put(key, json(stateWith([], { serial })));
      pass(MINUTE);
    }
    const seen = await view();
    expect(seen.files.filter((file) => !seen.isStaleCopy(file)).map((it) => it.source)).toEqual(['s3://states/live']);
  });
});

describe('a view while states change', () => {
  it('sees a resource that moves into a state which it has read already', async () => {
    const { bucket, view, onCall } = await account();
    bucket.put('a', holding());
    await view();
    bucket.put('b', holding('rtb-1'));
    const stop = onCall('GetObject', () => {
      stop();
      bucket.put('a', holding('rtb-1'));
      bucket.put('b', holding());
    });
    expect(ownership(await view(), 'rtb-1')).toBe('managed');
  });

  it('sees a state that is renamed between its listing and its reading', async () => {
    const { bucket, view, onCall } = await account();
    bucket.put('a', holding('rtb-1'));
    const stop = onCall('GetObject', () => {
      stop();
      bucket.put('b', holding('rtb-1'));
      bucket.delete('a');
    });
    expect(statuses(await view())).toEqual(['s3://states/b read']);
  });

  it('is whole even if some state never stops changing', async () => {
    const { bucket, view, onCall } = await account();
    let serial = 0;
    onCall('ListObjectsV2', () => bucket.put('busy', json(stateWith([], { serial: ++serial }))));
    expect(ownership(await view(), 'rtb-1')).toBe('unmanaged');
  });
});

describe('refusals', () => {
  const denial = (action: string, on: string) =>
    `User: arn:x/y is not authorized to perform: ${action} on resource: ${on}`;

  it.each([
    ['GetObject', 'AccessDenied', denial('kms:Decrypt', KEY), `kms:Decrypt is denied on ${KEY};`],
    ['GetObject', 'AccessDenied', denial('s3:GetObject', '"arn:aws:s3:::states/a"'), 's3:GetObject is denied;'],
    ['GetObject', 'AccessDenied', 'Access Denied', 's3:GetObject, or kms:Decrypt on its key, is denied;'],
    ['GetObject', 'KMS.DisabledException', `${KEY} is disabled.`, `${KEY} cannot be used`],
    ['GetObject', 'InvalidRequest', 'The object was stored using a form of Server Side Encryption.', 'SSE-C'],
    ['GetObject', 'InvalidObjectState', '', 'it is archived'],
    ['ListObjectsV2', 'AccessDenied', 'Access Denied', 's3:ListBucket is denied'],
    ['ListObjectsV2', 'NoSuchBucket', '', 'there is no such bucket'],
  ])(
    '%s failing with %s (%s) makes a resource unknown until it is mended',
    async (operation, code, message, reason) => {
      const { bucket, view, fail } = await account();
      for (const key of ['a', 'b']) bucket.put(key, holding('rtb-1'));
      const mend = fail(operation, code, { message });
      const blind = await view();
      expect(ownership(blind, 'rtb-2')).toBe('unknown');
      expect(reasons(blind)).toEqual([expect.stringContaining(reason)]);
      mend();
      expect(ownership(await view(), 'rtb-2')).toBe('unmanaged');
    },
  );

  it.each([
    ['SlowDown', 503],
    ['KMS.ThrottlingException', 400],
    ['ExpiredToken', 400],
  ])('throws %s, which is no fact about a state', async (code, status) => {
    const { bucket, view, fail } = await account();
    bucket.put('a', holding('rtb-1'));
    fail('GetObject', code, { status });
    await expect(view()).rejects.toMatchObject({ name: code });
  });

  it('tries only some of many refused states again, until they can be read', async () => {
    const { bucket, view, fail, reads } = await account();
    for (let index = 0; index < 60; index++) bucket.put(`${index}`, holding(`rtb-${index}`));
    const mend = fail('GetObject', 'AccessDenied');
    await view();
    expect(reads()).toHaveLength(60);
    expect((await view()).blindSpots()).toHaveLength(60);
    expect(reads().length).toBeLessThan(40);
    mend();
    expect(reasons(await view())).toEqual([]);
  });

  it('gives each of many refused states its turn, whatever their keys', async () => {
    const { bucket, view, fail, reads, pass } = await account();
    for (let index = 0; index < 60; index++) bucket.put(`équipe/${index}`, holding(`rtb-${index}`));
    fail('GetObject', 'AccessDenied');
    await view();
    reads();
    const tried = new Set<string>();
    for (let views = 0; views < 30 && tried.size < 60; views++) {
      pass(1000);
      await view();
      for (const key of reads()) tried.add(key);
    }
    expect(tried.size).toBe(60);
  });

  it('names the role that it may not assume, and reads with it once it may', async () => {
    const { cloud, bucket, coldStart } = await account({ roleArn: ROLE });
    const own = 'arn:aws:iam::111122223333:role/janitor';
    const allowing = (Action: string, more = {}) => [{ Effect: 'Allow', Action, Resource: '*', ...more }];
    cloud.s3.bucket('states', { owner: '999988887777' });
    bucket.put('a', holding('rtb-1'));
    cloud.iam.putRole(own, { statements: allowing('sts:AssumeRole'), trust: [] });
    const credentials = cloud.iam.signIn({ name: 'janitor', arn: own });
    const view = () => coldStart('one', { credentials }).view(Infinity);
    expect(reasons(await view())).toEqual([expect.stringContaining(`sts:AssumeRole is denied on ${ROLE}`)]);
    const trust = allowing('sts:AssumeRole', { Principal: { AWS: own } });
    cloud.iam.putRole(ROLE, { statements: allowing('s3:*'), trust });
    expect(ownership(await view(), 'rtb-1')).toBe('managed');
  });
});

describe("OpenTofu's keys", () => {
  it('asks for the passphrase once in a view, and sees it corrected at the next', async () => {
    const { cloud, bucket, view } = await account({ passphraseSecretArn: SECRET });
    for (const id of ['rtb-1', 'rtb-2']) bucket.put(id, underPassphrase(holding(id), 'right'));
    expect(reasons(await view())).toEqual([`its passphrase's secret ${SECRET} does not exist`]);
    expect(cloud.calls.filter(({ service }) => service === 'secretsmanager')).toHaveLength(1);
    cloud.kms.secrets.set(SECRET, { value: 'wrong' });
    expect(reasons(await view())).toEqual([expect.stringContaining('the passphrase is wrong')]);
    cloud.kms.secrets.set(SECRET, { value: 'right' });
    expect(ownership(await view(), 'rtb-2')).toBe('managed');
  });

  it('opens a state with the key that KMS decrypts', async () => {
    const { cloud, bucket, view, fail } = await account();
    const encryption_context = { team: 'net' };
    const { plaintext, ciphertextBlob } = cloud.kms.generateDataKey(KEY, encryption_context);
    bucket.put('a', sealed(holding('rtb-1'), plaintext, { ciphertext_blob: ciphertextBlob, encryption_context }));
    const mend = fail('Decrypt', 'AccessDeniedException', { status: 400 });
    expect(reasons(await view())).toEqual([expect.stringContaining('kms:Decrypt is denied')]);
    mend();
    expect(ownership(await view(), 'rtb-1')).toBe('managed');
  });
});
