package pages

import (
	"sync"
	"time"
)

// idleTime is how long a Pool keeps what nobody asks for.
const idleTime = time.Second

// Pool keeps large workspaces between uses. A [sync.Pool] would lose them to the garbage
// collector, and to the other cores, and each new one costs its page faults again.
// The zero value is empty and ready.
type Pool[T any] struct {
	mu    sync.Mutex
	spare []*T
	idle  *time.Timer
}

// Get returns a workspace as it was put back, or else a zero one.
func (p *Pool[T]) Get() *T {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.spare) - 1
	if last < 0 {
		return new(T)
	}
	w := p.spare[last]
	p.spare[last], p.spare = nil, p.spare[:last]
	return w
}

// Put takes a workspace back.
func (p *Pool[T]) Put(w *T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spare = append(p.spare, w)
	if p.idle == nil {
		p.idle = time.AfterFunc(idleTime, p.empty)
	}
	p.idle.Reset(idleTime)
}

func (p *Pool[T]) empty() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spare = nil
}
