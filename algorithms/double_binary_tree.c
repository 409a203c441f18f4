/* DoubleBinaryTree: an AllReduce over two binary trees, each of which reduces and then broadcasts
 * half of the vector. The inner nodes of one are leaves of the other, which evens out the load.
 * Best for medium data on many hosts.
 *
 * With p ranks and a vector of n bytes, it takes 2 ceil(log2 p) steps and sends about 2n bytes.
 */
#include <tutti/algorithm.h>

enum { TREES = 2 };

/* A tree's nodes are numbered in order, with 0 as the root. The level of any other node is its
 * lowest set bit: leaves are odd, and a node lies that far from its parent. */
static int level_of(int node)
{
    return node & -node;
}

static int parent_of(int node, int p)
{
    const int level = level_of(node), parent = (node ^ level) | 2 * level;
    return parent < p ? parent : node ^ level;
}

/* Returns how many children of that level a node has. */
static int children_of(int node, int level, int p, int children[2])
{
    int count = 0;

    for (int child = node - level; child <= node + level; child += 2 * level)
        if (child > 0 && child < p && level_of(child) == level && parent_of(child, p) == node)
            children[count++] = child;
    return count;
}

/* The second tree is the first one mirrored if p is even, and shifted by one if it is odd. */
static int rank_at(int tree, int node, int p)
{
    if (tree == 0)
        return node;
    return p % 2 == 0 ? p - 1 - node : (node + 1) % p;
}

static int node_of(int tree, int rank, int p)
{
    if (tree == 0)
        return rank;
    return p % 2 == 0 ? p - 1 - rank : (rank - 1 + p) % p;
}

/* The nodes of one level send to their parents. */
static void reduce_level(tutti_schedule *s, const tutti_shape *shape, int tree, int level)
{
    const int p = shape->size, node = node_of(tree, shape->rank, p);
    const tutti_data half = tutti_part(tutti_output(0), tree, TREES);
    tutti_data sources[3] = {half};
    int children[2];
    const int count = children_of(node, level, p, children);

    for (int i = 0; i < count; i++)
        sources[1 + i] = tutti_from(rank_at(tree, children[i], p));
    tutti_fold(s, half, sources, 1 + count);
    if (level_of(node) == level)
        tutti_send(s, rank_at(tree, parent_of(node, p), p), half);
}

/* The nodes of one level receive from their parents. */
static void broadcast_level(tutti_schedule *s, const tutti_shape *shape, int tree, int level)
{
    const int p = shape->size, node = node_of(tree, shape->rank, p);
    const tutti_data half = tutti_part(tutti_output(0), tree, TREES);
    int children[2];
    const int count = children_of(node, level, p, children);

    for (int i = 0; i < count; i++)
        tutti_send(s, rank_at(tree, children[i], p), half);
    if (level_of(node) == level)
        tutti_recv(s, rank_at(tree, parent_of(node, p), p), half);
}

static void all_reduce(tutti_schedule *s, const tutti_shape *shape)
{
    int level = 1;

    tutti_copy(s, tutti_output(0), tutti_input(0));
    for (; level < shape->size; level *= 2) {
        for (int tree = 0; tree < TREES; tree++)
            reduce_level(s, shape, tree, level);
        tutti_step(s);
    }
    for (level /= 2; level > 0; level /= 2) {
        for (int tree = 0; tree < TREES; tree++)
            broadcast_level(s, shape, tree, level);
        tutti_step(s);
    }
}

TUTTI_FAMILY("DoubleBinaryTree", {TUTTI_ALL_REDUCE, .expand = all_reduce});
