// Hands routine registration to the Rust library, and keeps the linker from dropping it.

void R_init_lark_extendr(void *dll);

void R_init_lark(void *dll) { R_init_lark_extendr(dll); }
