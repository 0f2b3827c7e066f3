package connect

import (
	"slices"
	"sync"
	"time"
)

// Spares are the connections that a database keeps for later. The zero value is ready, and is safe
// for concurrent use.
type Spares[C interface{ Close() }] struct {
	mutex sync.Mutex
	idle  []*C
}

// Put keeps a connection.
func (s *Spares[C]) Put(c C) { s.put(&c) }

// PutBriefly keeps a connection for a second. It is for a server that may limit its connections, where a spare could be
// the one that other work is waiting for.
func (s *Spares[C]) PutBriefly(c C) {
	s.put(&c)
	time.AfterFunc(time.Second, func() {
		if s.remove(&c) {
			c.Close()
		}
	})
}

func (s *Spares[C]) put(c *C) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.idle = append(s.idle, c)
}

func (s *Spares[C]) remove(c *C) (found bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	at := slices.Index(s.idle, c)
	if at >= 0 {
		s.idle = slices.Delete(s.idle, at, at+1)
	}
	return at >= 0
}

// Take returns the newest that still works, and closes those that it finds cut.
func (s *Spares[C]) Take(works func(C) bool) (c C, found bool) {
	for c, found = s.pop(); found && !works(c); c, found = s.pop() {
		c.Close()
	}
	return c, found
}

// Close disconnects those that are kept.
func (s *Spares[C]) Close() { s.Take(func(C) bool { return false }) }

func (s *Spares[C]) pop() (c C, found bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	last := len(s.idle) - 1
	if last >= 0 {
		c, s.idle = *s.idle[last], s.idle[:last]
	}
	return c, last >= 0
}
