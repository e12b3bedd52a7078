import type { Cursor } from '../bytes/cursor.ts';
import { OPEN_ARRAY, OPEN_OBJECT } from '../bytes/outline.ts';
import type { Piece } from '../bytes/piece.ts';
import { SummaryWriter } from './pages.ts';
import { referToIds } from './references.ts';
import { type Findings, misshapen, reduceOldResource, reduceResource } from './resources.ts';
import type { Claim } from './summary.ts';

/** Top-level keys whose values are kept, with the type that each has in a state. */
const HEADINGS = new Map([
  ['version', 'number'],
  ['serial', 'number'],
  ['lineage', 'string'],
  ['terraform_version', 'string'],
  ['meta', 'object'],
  ['encrypted_data', 'string'],
  ['encryption_version', 'string'],
]);
const OTHER_KEYS = new Set(['outputs', 'resources', 'modules', 'check_results', 'backend', 'remote']);

/** A JSON object that may be a state, as far as it has been read. Its keys can come in any order. */
export class StateDocument {
  readonly keys = new Set<string>();
  /** Those of `HEADINGS` that have a state's type. */
  readonly headings = new Map<string, unknown>();
  readonly summary = new SummaryWriter();
  /** Whether a resource in Terraform's layout was met. */
  hasResource = false;
  /** Whether it has a key that no state has. */
  hasForeignKey = false;

  async read(cursor: Cursor): Promise<void> {
    await cursor.members(async (key) => {
      if (HEADINGS.has(key) || OTHER_KEYS.has(key) || key === 'format_version') this.keys.add(key);
      if (!HEADINGS.has(key) && !OTHER_KEYS.has(key)) this.hasForeignKey = true;
      if (key === 'resources') await this.#readResources(cursor);
      else if (key === 'modules') await this.#readModules(cursor);
      else if (key === 'outputs') await this.#readOutputs(cursor);
      else this.#note(key, await cursor.piece());
    });
    await cursor.end();
  }

  /** Whether it is a state for certain, whatever else it holds. */
  get isState(): boolean {
    const { headings, keys } = this;
    const isEncrypted = keys.has('encrypted_data') && (keys.has('encryption_version') || headings.has('lineage'));
    const signs = [...headings.keys()].filter((key) => key !== 'meta').length;
    const hasBody = keys.has('resources') || keys.has('modules');
    const hasPedigree = headings.has('lineage') && headings.has('serial');
    return this.hasResource || isEncrypted || hasPedigree || signs + Number(hasBody) >= (this.hasForeignKey ? 3 : 2);
  }

  #note(key: string, piece: Piece): void {
    if (!HEADINGS.has(key)) return;
    const value = piece.value();
    if (typeof value === HEADINGS.get(key)) this.headings.set(key, value);
    else this.headings.delete(key);
  }

  async #readResources(cursor: Cursor): Promise<void> {
    if (!(await opens(cursor, OPEN_ARRAY))) return;
    await cursor.pieces((resource) => {
      this.hasResource ||= resource.get('instances') !== undefined && resource.get('mode') !== undefined;
      reduceResource(resource, this.summary);
    });
  }

  async #readModules(cursor: Cursor): Promise<void> {
    if (await opens(cursor, OPEN_ARRAY)) await cursor.items(() => this.#readModule(cursor));
  }

  async #readModule(cursor: Cursor): Promise<void> {
    if (!(await opens(cursor, OPEN_OBJECT))) return;
    let prefix: string | undefined;
    // Claims wait here only if the module's path comes after its resources.
    const waiting: Claim[] = [];
    const findings: Findings = {
      refer: (...id) => this.summary.refer(...id),
      claim: (claim) => {
        if (prefix === undefined) waiting.push(claim);
        else this.summary.claim({ ...claim, address: prefix + claim.address });
      },
    };
    await cursor.members(async (key) => {
      if (key === 'path') prefix = prefixOf((await cursor.piece()).value());
      else if (key === 'outputs') await this.#readOutputs(cursor);
      else if (key !== 'resources') await cursor.piece();
      else if (await opens(cursor, OPEN_OBJECT)) {
        await cursor.members(async (name) => {
          reduceOldResource(name, await cursor.piece(), findings);
          this.hasResource = true;
        });
      }
    });
    if (prefix === undefined) throw misshapen();
    for (const claim of waiting) findings.claim(claim);
  }

  async #readOutputs(cursor: Cursor): Promise<void> {
    const read = async (): Promise<void> => referToIds((await cursor.piece()).source(), this.summary);
    await ((await cursor.peek()) === OPEN_OBJECT ? cursor.members(read) : read());
  }
}

/** False for `null`, which it passes: that is how Go writes an empty list or map. */
async function opens(cursor: Cursor, bracket: number): Promise<boolean> {
  if ((await cursor.peek()) === bracket) return true;
  if ((await cursor.piece()).value() !== null) throw misshapen();
  return false;
}

/** `["root", "net"]` is `module.net.` */
function prefixOf(path: unknown): string {
  if (!Array.isArray(path) || !path.every((step) => typeof step === 'string')) throw misshapen();
  return path
    .slice(1)
    .map((name) => `module.${name}.`)
    .join('');
}
