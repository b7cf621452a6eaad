// Richards's model of an operating system: six tasks pass packets until the idle one has run SIZE times.
package main

import (
	"fmt"
	"os"
	"strconv"
)

const (
	idleID = iota
	workerID
	handlerA
	handlerB
	deviceA
	deviceB
)

type Packet struct {
	address int // where it goes, and once it is sent, where it came from
	isWork  bool
	next    *Packet
	datum   int
	letters [4]int
}

type Queue struct{ first *Packet }

func (q *Queue) push(packet *Packet) {
	packet.next = nil
	end := &q.first
	for *end != nil {
		end = &(*end).next
	}
	*end = packet
}

func (q *Queue) pop() *Packet {
	packet := q.first
	if packet != nil {
		q.first = packet.next
	}
	return packet
}

type Job interface {
	// run gives the task to run next.
	run(system *System, packet *Packet) *Task
}

type Task struct {
	id            int // a higher one is a higher priority
	lower         *Task
	job           Job
	inbox         Queue
	waiting, held bool
}

type System struct {
	tasks                         []*Task
	current, sent, holds, printed int
}

func (s *System) addTask(job Job, packets, address int) {
	task := &Task{id: len(s.tasks), job: job}
	if task.id != idleID {
		task.lower, task.waiting = s.tasks[task.id-1], true
	}
	for range packets {
		task.inbox.push(&Packet{address: address, isWork: address == workerID})
	}
	s.tasks = append(s.tasks, task)
}

func (s *System) wait() *Task {
	task := s.tasks[s.current]
	task.waiting = true
	return task
}

func (s *System) hold() *Task {
	task := s.tasks[s.current]
	s.holds++
	task.held = true
	return task.lower
}

func (s *System) release(id int) *Task {
	s.tasks[id].held = false
	return s.tasks[max(id, s.current)]
}

func (s *System) send(packet *Packet) *Task {
	target := s.tasks[packet.address]
	wakes := target.inbox.first == nil && target.id > s.current
	s.sent++
	packet.address = s.current
	target.inbox.push(packet)
	if wakes {
		return target
	}
	return s.tasks[s.current]
}

func (s *System) schedule() {
	for task := s.tasks[len(s.tasks)-1]; task != nil; {
		if task.held || task.waiting && task.inbox.first == nil {
			task = task.lower
			continue
		}
		var packet *Packet
		if task.waiting {
			packet = task.inbox.pop()
		}
		task.waiting = false
		s.current = task.id
		task = task.job.run(s, packet)
	}
}

type Idle struct{ rounds, bits int }
type Worker struct{ handler, letter int }
type Handler struct{ work, spare Queue }
type Device struct{ pending *Packet }

func (idle *Idle) run(system *System, _ *Packet) *Task {
	if idle.rounds--; idle.rounds == 0 {
		return system.hold()
	}
	if idle.bits%2 == 0 {
		idle.bits /= 2
		return system.release(deviceA)
	}
	idle.bits = idle.bits/2 ^ 0xd008
	return system.release(deviceB)
}

func (worker *Worker) run(system *System, packet *Packet) *Task {
	if packet == nil {
		return system.wait()
	}
	worker.handler = handlerA + handlerB - worker.handler
	packet.address, packet.datum = worker.handler, 0
	for i := range packet.letters {
		worker.letter = worker.letter%26 + 1
		packet.letters[i] = worker.letter
	}
	return system.send(packet)
}

func (handler *Handler) run(system *System, packet *Packet) *Task {
	if packet != nil && packet.isWork {
		handler.work.push(packet)
	} else if packet != nil {
		handler.spare.push(packet)
	}
	work := handler.work.first
	if work == nil {
		return system.wait()
	}
	if work.datum == 4 {
		return system.send(handler.work.pop())
	}
	carrier := handler.spare.pop()
	if carrier == nil {
		return system.wait()
	}
	carrier.datum = work.letters[work.datum]
	work.datum++
	return system.send(carrier)
}

func (device *Device) run(system *System, packet *Packet) *Task {
	done := device.pending
	device.pending = packet
	if packet != nil {
		system.printed += packet.datum
		return system.hold()
	}
	if done == nil {
		return system.wait()
	}
	return system.send(done)
}

func main() {
	rounds, _ := strconv.Atoi(os.Args[1])
	var system System
	system.addTask(&Idle{rounds, 1}, 0, 0)
	system.addTask(&Worker{handler: handlerA}, 2, workerID)
	system.addTask(&Handler{}, 3, deviceA)
	system.addTask(&Handler{}, 3, deviceB)
	system.addTask(&Device{}, 0, 0)
	system.addTask(&Device{}, 0, 0)
	system.schedule()
	fmt.Println("sent", system.sent, "holds", system.holds, "printed", system.printed)
}
