"""Inputs and references: one function for each kernel in added/."""

import hashlib
from itertools import product

import numpy as np
from cases import LINE, SQUARE
from launch_files import Array, Buffer, Case, groups, output, size
from numpy import float32 as f32
from numpy import int32 as i32
from numpy import uint8 as u8
from numpy import uint32 as u32
from numpy.random import Generator


def bitonic_sort(rng: Generator) -> Case:
    keys = rng.integers(0, 2**32, (size(768, 4), 512), u32)
    buffers = [Buffer("keys", keys), output("sorted", np.sort(keys), u32)]
    return Case((len(keys), 1, 1), LINE, [*buffers], 0)


def alignment(rng: Generator) -> Case:
    pairs, length, letters, gap = size(2000, 12), 64, 20, 4
    first, second = rng.integers(0, letters, (2, pairs, length), u8)
    substitution = rng.integers(-4, 3, (letters, letters), i32)
    np.fill_diagonal(substitution, 6)
    row = np.outer(-gap * np.arange(length + 1), np.ones(pairs, int))
    for letter in first.T:
        matched = row[:-1] + substitution[letter, second.T]
        row -= gap
        for column, match in enumerate(np.maximum(matched, row[1:])):
            row[column + 1] = np.maximum(match, row[column] - gap)
    inputs = [
        Buffer("first", first),
        Buffer("second", second),
        Buffer("substitution", substitution),
    ]
    scores = output("scores", row[-1], i32)
    return Case((pairs, 1, 1), (length, 1, 1), [*inputs, scores, i32(gap)], 0)


def bfs(rng: Generator) -> Case:
    """The busiest level of a search of a random graph."""
    vertices, unreached = size(1_000_003, 30_003), np.iinfo(i32).max
    degrees = rng.geometric(1 / 8, vertices)
    edge_start = np.append(0, degrees.cumsum()).astype(i32)
    edges = rng.integers(0, vertices, edge_start[-1], i32)
    depths = np.full(vertices, unreached, i32)
    depths[0] = depth = 0
    while True:
        frontier, visited = depths == depth, depths != unreached
        after = depths.copy()
        reached = edges[np.repeat(frontier, degrees)]
        after[reached[~visited[reached]]] = depth + 1
        if np.count_nonzero(after == depth + 1) < np.count_nonzero(frontier):
            break
        depths, depth = after, depth + 1
    buffers = [
        Buffer("edge_start", edge_start),
        Buffer("edges", edges),
        Buffer("frontier", frontier.astype(u8)),
        Buffer("visited", visited.astype(u8)),
        Buffer("depths", depths, after),
    ]
    grid = (groups(vertices, 256), 1, 1)
    return Case(grid, LINE, [*buffers, i32(depth), i32(vertices)], 0)


def sha256(rng: Generator) -> Case:
    n, blocks, length = size(150_001, 501), 2, 100
    padded = np.zeros((n, 64 * blocks), u8)
    padded[:, :length] = rng.integers(0, 256, (n, length), u8)
    padded[:, length] = 0x80
    padded[:, -8:] = list((8 * length).to_bytes(8, "big"))
    digests = b"".join(hashlib.sha256(row[:length].data).digest() for row in padded)
    primes = [p for p in range(2, 312) if all(p % d for d in range(2, p))]
    roots = np.append(np.sqrt(primes[:8]), np.cbrt(primes))
    buffers = [
        Buffer("messages", padded.view(">u4").astype(u32)),
        Buffer("constants", (roots % 1 * 2**32).astype(u32)),
        output("digests", np.frombuffer(digests, ">u4"), u32),
    ]
    return Case((groups(n, 256), 1, 1), LINE, [*buffers, i32(blocks), i32(n)], 0)


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def nearest_hits(
    spheres: Array, origin: Array, direction: Array
) -> tuple[Array, Array]:
    """For each ray the sphere that it meets first, or -1, and how far away that is."""
    hit, nearest = np.full(len(origin), -1), np.full(len(origin), np.inf)
    origin_along, origin_squared = np.vecdot(origin, [direction, origin])
    for index, sphere in enumerate(spheres.astype(float)):
        centre, radius = sphere[:3], sphere[3]
        along = direction @ centre - origin_along
        squared = centre @ centre - 2 * (origin @ centre) + origin_squared
        inside = radius**2 - squared + along**2
        rays = np.flatnonzero(inside >= 0)
        t = along[rays] - np.sqrt(inside[rays])
        nearer = (t > 0) & (t < nearest[rays])
        hit[rays[nearer]], nearest[rays[nearer]] = index, t[nearer]
    return hit, nearest


def raytrace(rng: Generator) -> Case:
    width, height, count = size(500, 60), size(375, 45), 32
    light, sky = np.array([0.48, 0.6, -0.64]), np.array([0.5, 0.7, 1])
    spheres = rng.uniform((-6, -4, 7, 0.5), (6, 4, 14, 1.3), (count, 4)).astype(f32)
    colours = rng.random((count, 4), f32)
    rays: Array = np.arange(width * height)
    y, x = np.divmod(rays, width)
    direction = unit(np.c_[x - width / 2, height / 2 - y, np.full(rays.size, height)])
    origin, colour = np.zeros((2, rays.size, 3))
    for weight in 0.4 ** np.arange(3):
        hit, nearest = nearest_hits(spheres, origin, direction)
        colour[rays[hit < 0]] += weight * sky
        live = hit >= 0
        point = origin[live] + nearest[live, None] * direction[live]
        rays, hit, direction = rays[live], hit[live], direction[live]
        normal = unit(point - spheres[hit, :3])
        origin = point + 1e-2 * normal
        blocker, _ = nearest_hits(spheres, origin, np.broadcast_to(light, origin.shape))
        diffuse = (normal @ light).clip(0) * (blocker < 0)
        colour[rays] += weight * diffuse[:, None] * colours[hit, :3]
        direction -= 2 * np.vecdot(direction, normal)[:, None] * normal
    image = output("image", np.c_[colour, np.ones(len(colour))])
    buffers = [Buffer("spheres", spheres), Buffer("colours", colours), image]
    # Rounding decides whether a few grazing rays hit, hence the tolerance.
    return Case(
        (groups(width, 16), groups(height, 16), 1),
        SQUARE,
        [*buffers, i32(count), i32(width), i32(height)],
        1e-2,
    )


def sobel(rng: Generator) -> Case:
    width, height = size(1920, 192), size(1080, 108)
    image = rng.integers(0, 256, (height, width, 4), u8)
    grey = (image[..., :3] @ np.array([77, 150, 29], i32)) >> 8
    down = grey[:-2] + 2 * grey[1:-1] + grey[2:]
    across = grey[:, :-2] + 2 * grey[:, 1:-1] + grey[:, 2:]
    gradient = abs(down[:, 2:] - down[:, :-2]) + abs(across[2:] - across[:-2])
    edges = output("edges", np.pad(gradient.clip(0, 255), 1), u8)
    return Case(
        (groups(width, 16), groups(height, 16), 1),
        SQUARE,
        [Buffer("image", image), edges, i32(width), i32(height)],
        0,
    )


def fft(rng: Generator) -> Case:
    signal = rng.standard_normal((size(2048, 8), 2 * 512), f32)
    spectrum = np.fft.fft(signal.astype(float).view(complex)).view(float)
    buffers = [Buffer("signal", signal), output("spectrum", spectrum)]
    return Case((len(signal), 1, 1), LINE, [*buffers], 1e-5)


def lennard_jones(rng: Generator) -> Case:
    """Atoms near the sites of a cubic lattice. Each lists the 124 sites around it."""
    side, cutoff_squared = size(42, 10), 2.5**2
    sites = np.indices((side,) * 3).reshape(3, -1)
    n = sites.shape[1]
    position = 1.1 * sites + rng.uniform(-0.1, 0.1, sites.shape)
    lattice = np.arange(n, dtype=i32).reshape((side,) * 3)
    steps = [step for step in product(range(-2, 3), repeat=3) if any(step)]
    neighbours = np.array([np.roll(lattice, step, (0, 1, 2)).ravel() for step in steps])
    force = np.zeros((3, n))
    for others in neighbours:
        d = position - position[:, others]
        squared = (d * d).sum(axis=0)
        force += (squared < cutoff_squared) * (48 / squared**7 - 24 / squared**4) * d
    buffers = [
        Buffer("positions", np.c_[position.T, np.zeros(n)]),
        Buffer("neighbours", neighbours),
        output("forces", np.c_[force.T, np.zeros(n)], np.float64),
    ]
    return Case(
        (groups(n, 256), 1, 1),
        LINE,
        [*buffers, i32(len(steps)), np.float64(cutoff_squared), i32(n)],
        1e-12,
    )


def kmeans(rng: Generator) -> Case:
    n, clusters, features = size(100_003, 503), 32, 20
    # Small whole numbers make every distance exact, and so the labels too.
    points = rng.integers(0, 256, (n, features)).astype(f32)
    centroids = rng.choice(points, clusters, replace=False).astype(float)
    labels = ((centroids**2).sum(axis=1) - 2 * points @ centroids.T).argmin(axis=1)
    buffers = [
        Buffer("points", points),
        Buffer("centroids", centroids.astype(f32)),
        output("labels", labels, i32),
    ]
    scalars = [i32(n), i32(clusters), i32(features)]
    return Case((groups(n, 256), 1, 1), LINE, [*buffers, *scalars], 0)


def binary_search(rng: Generator) -> Case:
    key_count, n = size(1_000_003, 100_003), size(250_007, 10_007)
    keys = rng.integers(1, 4, key_count).cumsum().astype(i32)
    queries = rng.integers(0, keys[-1], n, i32)
    place = np.searchsorted(keys, queries)
    indices = output("indices", np.where(keys[place] == queries, place, -1), i32)
    buffers = [Buffer("keys", keys), Buffer("queries", queries), indices]
    return Case((groups(n, 256), 1, 1), LINE, [*buffers, i32(key_count), i32(n)], 0)


ADDED_CASES = [
    bitonic_sort,
    alignment,
    bfs,
    sha256,
    raytrace,
    sobel,
    fft,
    lennard_jones,
    kmeans,
    binary_search,
]
