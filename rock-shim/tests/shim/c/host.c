// Runs caller.c as a plug-in, so that rocBLAS is loaded with RTLD_LOCAL, as Python loads it.
#include <dlfcn.h>

int main(int count, char** arguments) {
  void* plugin = dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL);
  return plugin ? ((int (*)(void))dlsym(plugin, "main"))() : 3;
}
