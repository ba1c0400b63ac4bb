/* For check-windows.sh. Qt asks Windows' UISettings for the accent colour, and stops if there is no such class,
   as in Wine 8. This one answers blue. */
typedef struct { void **methods; } Object;

static int query(Object *self, void *interface, Object **found) { *found = self; return 0; }
static int count(Object *self) { return 1; }

static int colour(Object *self, int kind, unsigned *bgra) {
    *bgra = kind == 0 ? 0xffffffff : kind == 1 ? 0x000000ff : 0xd47800ff; /* Background, text, accents. */
    return 0;
}

/* A class's own method comes after the six that all have. */
static Object *made(Object *object, void **methods, void *own) {
    methods[0] = query, methods[1] = methods[2] = count, methods[6] = own;
    object->methods = methods;
    return object;
}

static int activate(Object *self, Object **found) {
    static Object settings;
    static void *methods[7];
    return query(made(&settings, methods, colour), 0, found);
}

int DllGetActivationFactory(void *name, Object **found) {
    static Object factory;
    static void *methods[7];
    return query(made(&factory, methods, activate), 0, found);
}
