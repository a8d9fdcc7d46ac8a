package audit

import (
	"context"
	"sync"
)

// Lazy is a value that is worked out when it is first asked for. Its zero value is ready.
type Lazy[T any] struct {
	mutex sync.Mutex
	done  bool
	value T
	err   error
}

// Get returns what work gave. Work that a cancelled context cut short is done again.
func (l *Lazy[T]) Get(ctx context.Context, work func() (T, error)) (T, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if !l.done {
		l.value, l.err = work()
		l.done = ctx.Err() == nil
	}
	if !l.done {
		return l.value, ctx.Err()
	}
	return l.value, l.err
}
