// Threads with 256 KiB of stack share registries, survive hostile input, and answer as one does.

#define _POSIX_C_SOURCE 200809L

#include <pthread.h>

#include "check.h"

enum { THREADS = 4, STACK = 256 << 10, ROUNDS = 3 };

static char *made[64];
static size_t made_count;

// `format` with `inner` in `count` layers of `open` and `close`. It lives until the end of main.
static const char *nest(const char *format, const char *open, const char *inner, const char *close,
                        int count) {
  size_t len;
  char **text = &made[made_count++];
  FILE *out = open_memstream(text, &len);
  const char *hole = strchr(format, '@');
  fwrite(format, 1, (size_t)(hole - format), out);
  for (int i = 0; i < count; i++) fputs(open, out);
  fputs(inner, out);
  for (int i = 0; i < count; i++) fputs(close, out);
  fputs(hole + 1, out);
  fclose(out);
  return *text;
}

#define TOOL(schema) "[{\"name\":\"t\",\"inputSchema\":" schema "}]"
#define RECURSIVE(node) \
  TOOL("{\"properties\":{\"a\":{\"$ref\":\"#/$defs/n\"}},\"$defs\":{\"n\":" node "}}")
#define SELF "{\"$ref\":\"#/$defs/n\"}"

struct trial {
  const char *catalog, *arguments;
  // Of the refusal, or "" if the call may run.
  const char *reason;
  toolvet_registry *shared;
  char *alone;
};

static struct trial trials[32];
static size_t trial_count;

static void add(const char *catalog, const char *arguments, const char *reason) {
  trials[trial_count++] = (struct trial){catalog, arguments, reason, NULL, NULL};
}

static void add_trials(void) {
  const char *any = TOOL("{}"), *in_a = "{\"a\":@}";
  add(any, nest(in_a, "[", "", "]", 255), "");
  add(any, nest(in_a, "[", "", "]", 256), "too_deep");
  add(any, nest(in_a, "{\"a\":", "", "", 100000), "too_deep");

  const char *lists = RECURSIVE("{\"type\":\"array\",\"items\":" SELF "}");
  add(lists, nest(in_a, "[", "", "]", 255), "");
  add(lists, nest(in_a, "[", "1", "]", 255), "schema");

  // Two branches that both recurse, which is exponential to explain naively.
  const char *unions = RECURSIVE(
      "{\"anyOf\":[{\"type\":\"object\",\"properties\":{\"a\":" SELF "}},"
      "{\"type\":\"object\",\"properties\":{\"a\":" SELF "},\"maxProperties\":5}]}");
  add(unions, nest(in_a, "{\"a\":", "{}", "}", 100), "");
  add(unions, nest(in_a, "{\"a\":", "1", "}", 100), "schema");

  // Keywords that the walk leaves to the full validator.
  const char *judged = RECURSIVE("{\"allOf\":[{\"items\":" SELF "}],\"unevaluatedItems\":false}");
  add(judged, nest(in_a, "[", "", "]", 100), "");

  const char *pattern = TOOL("{\"properties\":{\"a\":{\"pattern\":\"^(a+)+$\"}}}");
  add(pattern, nest("{\"a\":\"@\"}", "a", "", "", 10000), "");
  add(pattern, nest("{\"a\":\"@\"}", "a", "!", "", 10000), "schema");

  add(nest(TOOL("@"), "{\"properties\":{\"a\":", "{}", "}}", 30), "{}", "");
  add(nest(TOOL("@"), "{\"not\":", "{}", "}", 10000), "{}", "bad_schema");
  add(nest(TOOL("{\"patternProperties\":{\"@\":{}}}"), "(", "a", ")", 5000), "{}", "bad_schema");
  add(TOOL("{\"$ref\":\"#\"}"), "{}", "bad_schema");
}

// Everything that the registry says about the trial.
static char *transcript(const toolvet_registry *registry, const struct trial *trial) {
  char *text;
  size_t len;
  FILE *out = open_memstream(&text, &len);
  toolvet_error *error;
  bool refused = toolvet_registry_check(registry, TEXT("t"), TEXT(trial->arguments), NULL, &error);
  const char *reason = refused ? toolvet_error_reason(error, NULL) : "";
  if (!equal(reason, trial->reason)) fprintf(stderr, "trial %td: %s\n", trial - trials, reason);
  CHECK(equal(reason, trial->reason));
  toolvet_error_free(error);

  toolvet_call *call;
  refused = toolvet_registry_repair(registry, TEXT("T"), TEXT(trial->arguments), NONE, &call, &error);
  fputs(refused ? toolvet_error_json(error, NULL) : toolvet_call_arguments(call, NULL), out);
  toolvet_call_free(call);
  toolvet_error_free(error);

  toolvet_text *list;
  CHECK(!toolvet_registry_list_tools(registry, TEXT("openai"), &list, NULL));
  fputs(toolvet_text_data(list, NULL), out);
  toolvet_text_free(list);
  const toolvet_tool *tool = toolvet_registry_tool(registry, 0);
  if (tool) fputs(toolvet_tool_input_schema(tool, NULL), out);
  fputs(toolvet_registry_fingerprint(registry, NULL), out);
  fclose(out);
  return text;
}

static void *prepare(void *unused) {
  for (struct trial *trial = trials; trial < trials + trial_count; trial++) {
    const char *options = JSON({"max_depth": 256});
    toolvet_registry *own = load(trial->catalog, options);
    trial->alone = transcript(own, trial);
    toolvet_registry_free(own);
    // Untouched, so that the threads race for whatever is made on first use.
    trial->shared = load(trial->catalog, options);
  }
  return unused;
}

static void *race(void *barrier) {
  for (struct trial *trial = trials; trial < trials + trial_count; trial++) {
    pthread_barrier_wait(barrier);
    for (int round = 0; round < ROUNDS; round++) {
      char *text = transcript(trial->shared, trial);
      CHECK(equal(text, trial->alone));
      free(text);
    }
  }
  return NULL;
}

static void on_small_stacks(int count, void *(*work)(void *)) {
  pthread_t threads[THREADS];
  pthread_attr_t attributes;
  pthread_barrier_t barrier;
  CHECK(!pthread_barrier_init(&barrier, NULL, (unsigned)count));
  CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, STACK));
  for (int i = 0; i < count; i++) CHECK(!pthread_create(&threads[i], &attributes, work, &barrier));
  for (int i = 0; i < count; i++) CHECK(!pthread_join(threads[i], NULL));
  CHECK(!pthread_attr_destroy(&attributes) && !pthread_barrier_destroy(&barrier));
}

int main(void) {
  add_trials();
  on_small_stacks(1, prepare);
  on_small_stacks(THREADS, race);
  for (size_t i = 0; i < trial_count; i++) {
    toolvet_registry_free(trials[i].shared);
    free(trials[i].alone);
  }
  while (made_count) free(made[--made_count]);
  return 0;
}
