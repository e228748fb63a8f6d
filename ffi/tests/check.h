// What the tests share.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <toolvet.h>

#define CHECK(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define JSON(...) #__VA_ARGS__
#define TEXT(string) (string), strlen(string)
#define NONE NULL, 0

static inline bool equal(const char *text, const char *expected) {
  return text && strcmp(text, expected) == 0;
}

static inline toolvet_registry *load(const char *catalog, const char *options) {
  toolvet_registry *registry;
  CHECK(toolvet_registry_new(TEXT(catalog), TEXT(options), &registry, NULL) == TOOLVET_OK);
  return registry;
}
