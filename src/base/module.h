/* module.h - finding and loading plugins. Any thread may call these functions.
 *
 * A file named transport-NAME.so is a transport, launcher-NAME.so speaks to a launcher,
 * tuner-NAME.so is a tuner, and any other *.so an algorithm family. A module stays loaded as long
 * as the process lives.
 */
#ifndef TUTTI_BASE_MODULE_H
#define TUTTI_BASE_MODULE_H

#include "base/array.h"
#include "base/error.h"

#include <limits.h>

#define TUTTI_TRANSPORT_PREFIX "transport-"
#define TUTTI_LAUNCHER_PREFIX "launcher-"
#define TUTTI_TUNER_PREFIX "tuner-"

typedef TUTTI_ARRAY(char *) tutti_files;

/* Lists every *.so in the folders of `search_path`, which colons separate, and then in the folder
 * "tutti" beside the library. Within a folder, files come in the order of their names. Free the
 * list whether or not this fails. */
tutti_status tutti_modules_list(const char *search_path, tutti_files *files);
void tutti_files_free(tutti_files *files);

/* Finds the first file of that name in the same folders. */
bool tutti_module_find(const char *search_path, const char *name, char file[PATH_MAX]);

/* Both go by the file's name. */
bool tutti_module_has_prefix(const char *file, const char *prefix);
bool tutti_module_is_family(const char *file);

/* Whether the file, as it is listed, lies in the folder beside the library. */
bool tutti_module_is_installed(const char *file);

/* The file's name, without its folder. */
const char *tutti_file_name(const char *file);

/* Loads a file and finds the one symbol by which it describes itself. A failure is quiet, and its
 * message completes "FILE is not used: ...". */
tutti_status tutti_module_load(const char *file, const char *symbol, const void **descriptor);

/* Finds a function in a program's own shared object, which then stays loaded. A name with no slash
 * is sought as the system's loader does. Cast the function to its type. */
typedef void tutti_function(void);
tutti_status tutti_function_load(const char *file, const char *name, tutti_function **function);

#endif
