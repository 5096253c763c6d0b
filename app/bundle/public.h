/* The public form of each type of text that a record holds. What is not known to be public gets a stand-in, and
 * the same text gets the same one throughout a bundle. The caller frees every result. */
#ifndef MINISCF_PUBLIC_H
#define MINISCF_PUBLIC_H

#include "app/bundle/vocabulary.h"

typedef struct {
    Vocabulary vocabulary;
    json_t *stand_ins; /* for each kind, the texts so far and their numbers */
    json_t *disclosed; /* a set of lines: all that has been let through about the site */
    bool keep_hosts, keep_program;
} Censor;

/* `keep` has more words that are public, or is NULL. */
Censor censor_create(const char *keep);
void censor_free(Censor *censor);

/* Adds "label: text" to what is disclosed. */
void censor_disclose(Censor *censor, const char *label, const char *text);

typedef char *PublicForm(Censor *censor, const char *text);

PublicForm public_as_is; /* from the hardware, the system or a library's own code */
PublicForm public_host;
PublicForm public_library;  /* a file's name */
PublicForm public_path;     /* a folder of the system and a known library's name stay */
PublicForm public_paths;    /* with colons between them */
PublicForm public_modules;  /* name/version, with colons between them */
PublicForm public_name;     /* of a setting; each part between underscores is judged alone */
PublicForm public_value;    /* of a setting: whole, or not at all */
PublicForm public_versions; /* a library's or compiler's account of itself, word by word */
PublicForm public_message;  /* written by miniscf, word by word */
PublicForm public_frames;   /* of a backtrace */
PublicForm public_argument; /* of a watched program, where the user has allowed it: only its folders go */

#endif
