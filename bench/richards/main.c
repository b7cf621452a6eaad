// Richards's model of an operating system: six tasks pass packets until the idle one has run SIZE times.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { IDLE, WORKER, HANDLER_A, HANDLER_B, DEVICE_A, DEVICE_B, TASKS };

// `address` is where it goes, and once it is sent, where it came from.
typedef struct Packet { int address; bool is_work; struct Packet *next; int datum, letters[4]; } Packet;

static void push(Packet **queue, Packet *packet) {
    packet->next = NULL;
    while (*queue) queue = &(*queue)->next;
    *queue = packet;
}

static Packet *pop(Packet **queue) {
    Packet *packet = *queue;
    if (packet) *queue = packet->next;
    return packet;
}

typedef struct Task Task;
typedef struct { Task *tasks[TASKS]; int count, current; long sent, holds, printed; } System;

// Gives the task to run next.
typedef Task *Job(void *state, System *system, Packet *packet);

// A higher `id` is a higher priority.
struct Task { int id; Task *lower; Job *job; void *state; Packet *inbox; bool waiting, held; };

static void add_task(System *system, Job *job, void *state, int packets, int address) {
    int id = system->count++;
    Task *task = system->tasks[id] = malloc(sizeof *task);
    *task = (Task){id, id > 0 ? system->tasks[id - 1] : NULL, job, state, .waiting = id != IDLE};
    for (int i = 0; i < packets; i++) {
        Packet *packet = malloc(sizeof *packet);
        *packet = (Packet){address, address == WORKER};
        push(&task->inbox, packet);
    }
}

static Task *wait_for_packet(System *system) {
    Task *task = system->tasks[system->current];
    task->waiting = true;
    return task;
}

static Task *hold(System *system) {
    Task *task = system->tasks[system->current];
    system->holds++;
    task->held = true;
    return task->lower;
}

static Task *release(System *system, int id) {
    system->tasks[id]->held = false;
    return system->tasks[id > system->current ? id : system->current];
}

static Task *send_packet(System *system, Packet *packet) {
    Task *target = system->tasks[packet->address];
    bool wakes = !target->inbox && target->id > system->current;
    system->sent++;
    packet->address = system->current;
    push(&target->inbox, packet);
    return wakes ? target : system->tasks[system->current];
}

static void schedule(System *system) {
    for (Task *task = system->tasks[system->count - 1]; task;) {
        if (task->held || (task->waiting && !task->inbox)) {
            task = task->lower;
        } else {
            Packet *packet = task->waiting ? pop(&task->inbox) : NULL;
            task->waiting = false;
            system->current = task->id;
            task = task->job(task->state, system, packet);
        }
    }
}

typedef struct { long rounds; int bits; } Idle;
typedef struct { int handler, letter; } Worker;
typedef struct { Packet *work, *spare; } Handler;
typedef struct { Packet *pending; } Device;

static Task *run_idle(void *state, System *system, Packet *packet) {
    Idle *idle = state;
    if (--idle->rounds == 0) return hold(system);
    bool is_even = idle->bits % 2 == 0;
    idle->bits = is_even ? idle->bits / 2 : idle->bits / 2 ^ 0xd008;
    return release(system, is_even ? DEVICE_A : DEVICE_B);
}

static Task *run_worker(void *state, System *system, Packet *packet) {
    Worker *worker = state;
    if (!packet) return wait_for_packet(system);
    worker->handler = worker->handler == HANDLER_A ? HANDLER_B : HANDLER_A;
    packet->address = worker->handler;
    packet->datum = 0;
    for (int i = 0; i < 4; i++) packet->letters[i] = worker->letter = worker->letter % 26 + 1;
    return send_packet(system, packet);
}

static Task *run_handler(void *state, System *system, Packet *packet) {
    Handler *handler = state;
    if (packet) push(packet->is_work ? &handler->work : &handler->spare, packet);
    Packet *work = handler->work;
    if (!work) return wait_for_packet(system);
    if (work->datum == 4) return send_packet(system, pop(&handler->work));
    Packet *carrier = pop(&handler->spare);
    if (!carrier) return wait_for_packet(system);
    carrier->datum = work->letters[work->datum++];
    return send_packet(system, carrier);
}

static Task *run_device(void *state, System *system, Packet *packet) {
    Device *device = state;
    Packet *done = device->pending;
    device->pending = packet;
    if (!packet) return done ? send_packet(system, done) : wait_for_packet(system);
    system->printed += packet->datum;
    return hold(system);
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    System system = {0};
    add_task(&system, run_idle, &(Idle){atol(argv[1]), 1}, 0, 0);
    add_task(&system, run_worker, &(Worker){HANDLER_A}, 2, WORKER);
    add_task(&system, run_handler, &(Handler){0}, 3, DEVICE_A);
    add_task(&system, run_handler, &(Handler){0}, 3, DEVICE_B);
    add_task(&system, run_device, &(Device){0}, 0, 0);
    add_task(&system, run_device, &(Device){0}, 0, 0);
    schedule(&system);
    printf("sent %ld holds %ld printed %ld\n", system.sent, system.holds, system.printed);
}
