/* A shared object that loads, but is no plugin. */
const int hollow_is_no_descriptor = 1;
