import { hashOf } from './page-draft.ts';
import type { Page } from './pages.ts';

/** Finds the pages that may hold an id without unpacking any. A `Map` of a million ids would take a second to fill. */
export class PageFinder<T extends { readonly page: Page }> {
  /** A hash table with chains. Slots count from 1, so that 0 ends a chain. */
  readonly #heads: Int32Array;
  readonly #next: Int32Array;
  readonly #hashes: Int32Array;
  readonly #owners: Int32Array;

  constructor(private readonly items: readonly T[]) {
    const slots = items.reduce((sum, { page }) => sum + page.hashes.length, 1);
    const heads = new Int32Array(2 ** Math.ceil(Math.log2(1 + slots / 8)));
    const [next, hashes, owners] = [new Int32Array(slots), new Int32Array(slots), new Int32Array(slots)];
    let free = 1;
    for (const [index, { page }] of items.entries()) {
      hashes.set(page.hashes, free);
      owners.fill(index, free, free + page.hashes.length);
      free += page.hashes.length;
    }
    for (let slot = slots - 1; slot > 0; slot--) {
      const chain = (hashes[slot] as number) & (heads.length - 1);
      next[slot] = heads[chain] as number;
      heads[chain] = slot;
    }
    [this.#heads, this.#next, this.#hashes, this.#owners] = [heads, next, hashes, owners];
  }

  /** In the order in which they were given. */
  find(id: string): T[] {
    const hash = hashOf(id);
    const found = new Set<T>();
    for (let slot = this.#heads[hash & (this.#heads.length - 1)]; slot; slot = this.#next[slot]) {
      if (this.#hashes[slot] === hash) found.add(this.items[this.#owners[slot] as number] as T);
    }
    return [...found];
  }
}
