// Opens each library that the arguments name, and prints how many devices it has if it is HIP.

#include <dlfcn.h>

#include "check.h"

int main(int count, char** names) {
    for (int i = 1; i < count; i++) {
        void* library = dlopen(names[i], RTLD_NOW);
        int (*get)(int*) = library ? dlsym(library, "hipGetDeviceCount") : NULL;
        int devices = 0;
        if (get) OK(get(&devices));
        printf("%d ", library ? devices : -1);
    }
}
