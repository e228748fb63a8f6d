// The files in this folder are compiled and never run. They state what the declarations promise.

type Same<A, B> = [A, B] extends [B, A] ? (0 extends 1 & (A | B) ? false : true) : false;

/** `is<T>()(value)` compiles only if the type of `value` is exactly `T`. */
export declare function is<Expected>(): <Actual>(
  value: Actual,
  ...proof: Same<Actual, Expected> extends true ? [] : [never]
) => void;
