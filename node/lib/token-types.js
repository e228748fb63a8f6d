// The low three bits of a token. ../src/token_types.rs has the same numbers.
"use strict";

module.exports = {
  STRING: 0,
  OBJECT: 1,
  ARRAY: 2,
  END: 3,
  NUMBER: 4,
  BIG_INTEGER: 5,
  KNOWN_KEY: 5,
  LITERAL: 6,
  FAULT: 7,
  // The tokens of type NUMBER in a recording.
  INTEGER: 4,
  DOUBLE: 4 + 8,
  DIGITS: 4 + 16,
};
