// A CUDA driver that fails to start, with a status that no header has.
int cuInit(void) { return 424242; }
int cuGetErrorName(int status, const char** name) { return *name = 0, 1; }
