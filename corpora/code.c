/* Sample text for compressors: prints a Huffman code for the bytes on standard input. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SYMBOLS = 256, NODES = 2 * SYMBOLS - 1, NONE = -1 };

struct node {
    uint64_t weight;
    int parent;
    int is_right;
};

struct heap {
    int items[SYMBOLS];
    int size;
};

static struct node nodes[NODES];

static int is_lighter(int left, int right)
{
    if (nodes[left].weight != nodes[right].weight)
        return nodes[left].weight < nodes[right].weight;
    return left < right;
}

static void push(struct heap *heap, int node)
{
    int place = heap->size++;

    while (place > 0 && is_lighter(node, heap->items[(place - 1) / 2])) {
        heap->items[place] = heap->items[(place - 1) / 2];
        place = (place - 1) / 2;
    }
    heap->items[place] = node;
}

static int pop(struct heap *heap)
{
    int lightest = heap->items[0];
    int node = heap->items[--heap->size];
    int place = 0;

    for (int child = 1; child < heap->size; child = 2 * place + 1) {
        if (child + 1 < heap->size && is_lighter(heap->items[child + 1], heap->items[child]))
            child++;
        if (!is_lighter(heap->items[child], node))
            break;
        heap->items[place] = heap->items[child];
        place = child;
    }
    heap->items[place] = node;
    return lightest;
}

/* Joins the two lightest trees until only one is left. */
static void build_tree(void)
{
    struct heap heap = { .size = 0 };

    for (int node = 0; node < NODES; node++)
        nodes[node].parent = NONE;
    for (int symbol = 0; symbol < SYMBOLS; symbol++)
        if (nodes[symbol].weight > 0)
            push(&heap, symbol);
    for (int parent = SYMBOLS; heap.size > 1; parent++) {
        int left = pop(&heap);
        int right = pop(&heap);

        nodes[parent].weight = nodes[left].weight + nodes[right].weight;
        nodes[left].parent = parent;
        nodes[right].parent = parent;
        nodes[right].is_right = 1;
        push(&heap, parent);
    }
}

/* Prints the path from the root to a node, and returns its length. */
static int print_path(int node)
{
    if (nodes[node].parent == NONE)
        return 0;

    int length = print_path(nodes[node].parent);

    putchar(nodes[node].is_right ? '1' : '0');
    return length + 1;
}

int main(void)
{
    uint64_t bits = 0;
    int symbol;

    while ((symbol = getchar()) != EOF)
        nodes[symbol].weight++;
    if (ferror(stdin)) {
        perror("standard input");
        return EXIT_FAILURE;
    }
    build_tree();
    for (symbol = 0; symbol < SYMBOLS; symbol++) {
        if (nodes[symbol].weight == 0)
            continue;
        printf("%3d %10llu  ", symbol, (unsigned long long)nodes[symbol].weight);
        bits += nodes[symbol].weight * print_path(symbol);
        putchar('\n');
    }
    printf("%llu bits, without the code itself\n", (unsigned long long)bits);
    return EXIT_SUCCESS;
}
