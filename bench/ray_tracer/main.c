// Traces a picture of SIZE by SIZE pixels: shiny spheres under two lights, with shadows and reflections.

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { double x, y, z; } Vec;

static Vec add(Vec a, Vec b) { return (Vec){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vec sub(Vec a, Vec b) { return (Vec){a.x - b.x, a.y - b.y, a.z - b.z}; }
static Vec mul(Vec a, double k) { return (Vec){a.x * k, a.y * k, a.z * k}; }
static double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vec unit(Vec a) { return mul(a, 1.0 / sqrt(dot(a, a))); }

typedef struct { Vec origin, direction; } Ray;
typedef struct { Vec centre; double radius; Vec colour; double shine; } Sphere;
typedef struct { Vec position; double power; } Light;
typedef struct { Sphere spheres[16]; Light lights[4]; int sphere_count, light_count; } Scene;
typedef struct { double distance; const Sphere *sphere; } Hit;

static bool intersect(const Sphere *sphere, const Ray *ray, double *distance) {
    Vec offset = sub(sphere->centre, ray->origin);
    double along = dot(offset, ray->direction);
    double square = along * along - dot(offset, offset) + sphere->radius * sphere->radius;
    if (square < 0.0) return false;
    *distance = along - sqrt(square);
    return *distance > 0.0001;
}

// The sphere is NULL if the ray hits none.
static Hit nearest(const Scene *scene, const Ray *ray) {
    Hit best = {INFINITY, NULL};
    for (int i = 0; i < scene->sphere_count; i++) {
        double distance;
        if (intersect(&scene->spheres[i], ray, &distance) && distance < best.distance)
            best = (Hit){distance, &scene->spheres[i]};
    }
    return best;
}

static Vec trace(const Scene *scene, const Ray *ray, int depth) {
    Hit hit = nearest(scene, ray);
    if (!hit.sphere) return mul((Vec){0.4, 0.6, 0.9}, 0.6 + 0.4 * ray->direction.y);
    Vec point = add(ray->origin, mul(ray->direction, hit.distance));
    Vec normal = unit(sub(point, hit.sphere->centre));
    Vec colour = mul(hit.sphere->colour, 0.1);
    for (int i = 0; i < scene->light_count; i++) {
        const Light *light = &scene->lights[i];
        Vec direction = unit(sub(light->position, point));
        double facing = dot(normal, direction);
        if (facing > 0.0 && !nearest(scene, &(Ray){point, direction}).sphere)
            colour = add(colour, mul(hit.sphere->colour, facing * light->power));
    }
    if (depth > 0) {
        Vec direction = sub(ray->direction, mul(normal, 2.0 * dot(ray->direction, normal)));
        colour = add(colour, mul(trace(scene, &(Ray){point, direction}, depth - 1), hit.sphere->shine));
    }
    return colour;
}

static Scene build_scene(void) {
    Scene scene = {.lights = {{{-6.0, 8.0, 0.0}, 0.6}, {{5.0, 6.0, 2.0}, 0.4}}, .light_count = 2};
    scene.spheres[scene.sphere_count++] = (Sphere){{0.0, -1001.0, 0.0}, 1000.0, {0.6, 0.6, 0.5}, 0.2};
    for (int i = 0; i < 12; i++) {
        double column = i % 4, row = i / 4;
        Vec centre = {1.8 * column - 2.7, 0.7 * row - 0.3, 5.0 + 1.6 * row};
        scene.spheres[scene.sphere_count++] = (Sphere){centre, 0.7, {0.2 + 0.2 * column, 0.8 - 0.3 * row, 0.4}, 0.5};
    }
    return scene;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    int n = atoi(argv[1]);
    Scene scene = build_scene();
    Vec eye = {0.0, 0.5, 0.0};
    long checksum = 0;
    for (int y = 0; y < n; y++) {
        for (int x = 0; x < n; x++) {
            Vec direction = unit((Vec){(double)x / n - 0.5, 0.5 - (double)y / n, 0.8});
            Vec colour = trace(&scene, &(Ray){eye, direction}, 4);
            double channels[] = {colour.x, colour.y, colour.z};
            for (int i = 0; i < 3; i++)
                checksum = (checksum * 31 + (long)((channels[i] < 1.0 ? channels[i] : 1.0) * 255.0)) % 1000000007;
        }
    }
    printf("checksum %ld\n", checksum);
}
