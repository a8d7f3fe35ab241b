// Linked with each sample, whose own main is renamed. assets/python/steps.py describes the token.
#include <unistd.h>

void fairmark_tests();

static char token[32];

// Before the sample's own static objects are made.
__attribute__((constructor(101))) static void begin() {
    if (read(0, token, sizeof token) != sizeof token || write(0, "+", 1) != 1) _exit(1);
}

int main() {
    fairmark_tests();
    _exit(write(0, token, sizeof token) == sizeof token ? 0 : 1);
}
