import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { asBuffer } from '../bytes/decode.ts';
import { distinct, groupBy } from '../lists.ts';
import { type Contents, hashOf, PageDraft, readPage } from './page-draft.ts';
import { referTo } from './references.ts';
import type { Claim, StateSummary } from './summary.ts';

// An estate has close to a million claims, and a check asks about a few. So summaries are kept packed, a page at a
// time, each page beside the hashes of the ids in it.

const PAGE_SIZE = 1000;
const COMPRESS_FROM = 2048;
const FAST = { params: { [constants.BROTLI_PARAM_QUALITY]: 0 } };

type Identity = Pick<StateSummary, 'lineage' | 'serial'>;

export class Page {
  #contents?: Contents;
  #claimsByKey?: ReadonlyMap<string, readonly Claim[]>;

  constructor(
    readonly hashes: Int32Array,
    readonly compressed: boolean,
    readonly body: Uint8Array,
  ) {}

  static of(draft: PageDraft): Page {
    const { bytes } = draft;
    const compressed = bytes.length >= COMPRESS_FROM;
    // Copied, as either is a slice of a much larger buffer.
    const body = new Uint8Array(compressed ? brotliCompressSync(bytes, FAST) : bytes);
    return new Page(new Int32Array(draft.hashes), compressed, body);
  }

  get contents(): Contents {
    this.#contents ??= readPage(this.compressed ? brotliDecompressSync(this.body) : asBuffer(this.body));
    return this.#contents;
  }

  claimsOn(key: string): readonly Claim[] {
    this.#claimsByKey ??= groupBy(this.contents.claims, (claim) => claim.key);
    return this.#claimsByKey.get(key) ?? [];
  }
}

const packed = new WeakMap<StateSummary, readonly Page[]>();

export function summaryOf({ lineage, serial }: Identity, pages: readonly Page[]): StateSummary {
  let claims: readonly Claim[] | undefined;
  const summary = {
    lineage,
    serial,
    get claims(): readonly Claim[] {
      claims ??= pages.flatMap((page) => page.contents.claims);
      return claims;
    },
    get references(): readonly string[] {
      return distinct(pages.flatMap((page) => page.contents.references));
    },
  };
  packed.set(summary, pages);
  return summary;
}

export function pagesOf(summary: StateSummary): readonly Page[] {
  const pages = packed.get(summary);
  if (pages) return pages;
  const writer = new SummaryWriter();
  for (const claim of summary.claims) writer.claim(claim);
  for (const id of summary.references) referTo(id, writer);
  return pagesOf(writer.finish(summary));
}

/** A summary's claims on these keys, which unpacks only the pages that hold them. */
export function claimsOn(summary: StateSummary, keys: readonly string[]): Claim[] {
  const pages = packed.get(summary);
  if (!pages) return summary.claims.filter(({ key }) => keys.includes(key));
  return keys.flatMap((key) => {
    const hash = hashOf(key);
    return pages.flatMap((page) => (page.hashes.includes(hash) ? page.claimsOn(key) : []));
  });
}

export function hasClaims(summary: StateSummary | undefined): boolean {
  return summary !== undefined && pagesOf(summary).some((page) => page.contents.claims.length > 0);
}

/** Packs a state's claims and references as they are found. */
export class SummaryWriter {
  readonly #pages: Page[] = [];
  #draft?: PageDraft;

  claim(claim: Claim): void {
    this.#draft ??= new PageDraft();
    this.#draft.claim(claim);
    this.#turnPageAt(PAGE_SIZE);
  }

  refer(bytes: Buffer, start: number, end: number): void {
    this.#draft ??= new PageDraft();
    this.#draft.refer(bytes, start, end);
    this.#turnPageAt(PAGE_SIZE);
  }

  finish(identity: Identity): StateSummary {
    this.#turnPageAt(1);
    return summaryOf(identity, this.#pages);
  }

  #turnPageAt(size: number): void {
    if (!this.#draft || this.#draft.hashes.length < size) return;
    this.#pages.push(Page.of(this.#draft));
    this.#draft = undefined;
  }
}
