/* Tells public text from text that may name something of the site's. Nothing is searched for: a text is public
 * only if each of its words is known to be. */
#ifndef MINISCF_VOCABULARY_H
#define MINISCF_VOCABULARY_H

#include "diag/base/json.h"

/* Sets of lower-case words. */
typedef struct {
    json_t *technical; /* public_words.txt, and those that the user allows */
    json_t *own;       /* of miniscf's own messages */
    json_t *private;   /* hosts, users and accounts, which may look like `node07` */
} Vocabulary;

/* What a kind of text may hold beyond technical words, numbers and plain punctuation. */
enum {
    ALLOW_VERSIONS = 1,  /* four numbers with dots between them, which elsewhere are an address */
    ALLOW_OWN_WORDS = 2, /* and the names of routines */
    REFUSE_NAMES = 4     /* a user who is called `lu` spoils no solver=lu, but /opt/lu is theirs */
};

Vocabulary vocabulary_load(void);
void vocabulary_free(Vocabulary *vocabulary);

/* Adds each run of letters and digits in `text` to a set. */
void vocabulary_add(json_t *set, const char *text);

/* Whether the first `length` bytes of `text` are public. A slash never is. */
bool vocabulary_allows(const Vocabulary *vocabulary, const char *text, size_t length, int allowances);

#endif
