/** Over the length of `a`. */
export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i]! * b[i]!;
  return sum;
}

export function cosine(a: ArrayLike<number>, b: ArrayLike<number>): number {
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}

export function isSamePerson(
  { sameFaceCosine }: { sameFaceCosine: number },
  a: Float32Array,
  b: Float32Array,
): boolean {
  return cosine(a, b) >= sameFaceCosine;
}
