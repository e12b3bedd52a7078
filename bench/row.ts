export interface Row {
  readonly work: string;
  readonly target: string;
  readonly measured: string;
  readonly met: boolean;
}

export async function repeat<T>(work: () => Promise<T>, times = 3): Promise<T[]> {
  const results: T[] = [];
  while (results.length < times) results.push(await work());
  return results;
}

export function median<T extends { readonly seconds: number }>(results: readonly T[]): T {
  return results.toSorted((a, b) => a.seconds - b.seconds)[results.length >> 1] as T;
}

export function timeOf({ seconds }: { readonly seconds: number }): string {
  return seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
}

export function scalingRow(work: string, small: { seconds: number }, large: { seconds: number }): Row {
  const factor = large.seconds / small.seconds;
  const measured = `${factor.toFixed(1)} times: ${timeOf(small)}, then ${timeOf(large)}`;
  return { work, target: 'at most 12 times the time', measured, met: factor <= 12 };
}
