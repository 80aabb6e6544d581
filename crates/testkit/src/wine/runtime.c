/* The start-up code that Visual Studio's msvcrt.lib gives to every program, as far as Rust needs it.
 * Visual Studio cannot be installed under Wine, and MinGW's own start-up code needs MinGW's linker. */

#include <windows.h>

#define IN_SECTION(name) __attribute__((section(name), used))

typedef void (*Initializer)(void);

/* The linker sorts these sections by name, so each pair encloses the entries that Rust adds. */
IN_SECTION(".CRT$XCA") static const Initializer first_initializer = 0;
IN_SECTION(".CRT$XCZ") static const Initializer last_initializer = 0;
IN_SECTION(".CRT$XLA") static const PIMAGE_TLS_CALLBACK first_callback = 0;
IN_SECTION(".CRT$XLZ") static const PIMAGE_TLS_CALLBACK last_callback = 0;
IN_SECTION(".tls") static char first_thread_local = 0;
IN_SECTION(".tls$ZZZ") static char last_thread_local = 0;

ULONG _tls_index;
const IMAGE_TLS_DIRECTORY _tls_used = {
    .StartAddressOfRawData = (ULONG_PTR)&first_thread_local,
    .EndAddressOfRawData = (ULONG_PTR)&last_thread_local,
    .AddressOfIndex = (ULONG_PTR)&_tls_index,
    .AddressOfCallBacks = (ULONG_PTR)(&first_callback + 1),
};

/* Code that uses floating point or panics refers to these two, and never reads them. */
int _fltused;
const void *type_info_methods __asm__("\"??_7type_info@@6B@\"");

/* Microsoft and MinGW have different names for the function that grows the stack. */
__asm__(".text\n.globl __chkstk\n__chkstk: jmp ___chkstk_ms");

/* The rest of the C library is MinGW's, and this tells the linker to look there. */
__asm__(".section .drectve\n"
        ".ascii \" /defaultlib:ucrt /defaultlib:mingwex /defaultlib:mingw32 /defaultlib:gcc\"\n"
        ".text");

void _initterm(const Initializer *first, const Initializer *last);

/* A library has no `main`. */
__attribute__((weak)) int main(int count, char **arguments);

void mainCRTStartup(void) {
    _initterm(&first_initializer, &last_initializer);
    /* On Windows, Rust asks the system for its arguments. */
    exit(main(0, NULL));
}

BOOL _DllMainCRTStartup(HINSTANCE library, DWORD reason, void *reserved) {
    if (reason == DLL_PROCESS_ATTACH) {
        _initterm(&first_initializer, &last_initializer);
    }
    return TRUE;
}
