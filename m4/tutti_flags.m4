# TUTTI_ADD_CFLAG(VARIABLE, FLAG)
# Appends FLAG to VARIABLE if the compiler takes it without a warning.
AC_DEFUN([TUTTI_ADD_CFLAG], [
  AC_MSG_CHECKING([whether $CC takes $2])
  tutti_saved_CFLAGS=$CFLAGS
  CFLAGS="$CFLAGS -Werror $2"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int main(void) { return 0; }]])],
    [AC_MSG_RESULT([yes]); $1="$$1 $2"],
    [AC_MSG_RESULT([no])])
  CFLAGS=$tutti_saved_CFLAGS
])

# TUTTI_CHECK_LTO: sets LTO_CFLAGS if the compiler can inline across files. The objects also hold
# plain code, so that whatever else links them, or has no LTO plugin, need not take part.
AC_DEFUN([TUTTI_CHECK_LTO], [
  AC_MSG_CHECKING([whether $CC optimises at link time])
  tutti_saved_cflags=$CFLAGS
  LTO_CFLAGS="-flto=auto -ffat-lto-objects"
  CFLAGS="$CFLAGS -Werror $LTO_CFLAGS"
  AC_LINK_IFELSE([AC_LANG_SOURCE([int main(void) { return 0; }])],
    [AC_MSG_RESULT([yes]); NO_LTO_FLAGS=-fno-lto], [AC_MSG_RESULT([no]); LTO_CFLAGS=])
  CFLAGS=$tutti_saved_cflags
  AC_SUBST([LTO_CFLAGS])
  AC_SUBST([NO_LTO_FLAGS])
])
