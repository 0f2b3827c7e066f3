package queue_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/queue"
)

var errFull = &driver.Error{What: "No connection is free", TooManyConnections: true}

func TestWorkOutwaitsALongLoadOfOurOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := queue.New(time.Minute)
		var free atomic.Bool
		go func() {
			_ = q.Do(t.Context(), queue.Loads, func() error {
				time.Sleep(10 * time.Minute)
				free.Store(true)
				return nil
			})
		}()
		err := q.Do(t.Context(), queue.Loads, func() error {
			if !free.Load() {
				return errFull
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestAllGiveUpTogetherWhenOthersKeepTheConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, start := queue.New(time.Minute), time.Now()
		var waiting sync.WaitGroup
		for _, lane := range []queue.Lane{queue.Loads, queue.Loads, queue.Loads, queue.Others, queue.Others} {
			waiting.Go(func() {
				err := q.Do(t.Context(), lane, func() error {
					time.Sleep(3 * time.Second)
					return errFull
				})
				if waited := time.Since(start); !errors.Is(err, errFull) || waited/time.Minute != 1 {
					t.Errorf("after %v: %v", waited, err)
				}
			})
		}
		waiting.Wait()
	})
}
