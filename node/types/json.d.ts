// The data that goes in and comes out.

/** A name or JSON text. Bytes are UTF-8. */
export type Text = string | Uint8Array;

/** JSON data. An integer beyond `Number.MAX_SAFE_INTEGER` is a `bigint`. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export type List<T> = readonly T[] | ReadonlySet<T>;

/** Each member may also be `undefined` or `null`, which is its default. */
export type Optional<T> = { [K in keyof T]?: T[K] | null | undefined };
