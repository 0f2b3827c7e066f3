package commit_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/zeebo/xxh3"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/commit"
	"terraform-provider-dataload/engine/internal/ledger"
	"terraform-provider-dataload/engine/internal/schema"
	"terraform-provider-dataload/engine/internal/strategy"
	"terraform-provider-dataload/engine/plan"
)

// store is a target that keeps one table of (id, qty) in a map, and knows no SQL. The embedded interfaces are nil, and
// stand for what a plain load must not need.
type store struct {
	commit.Session
	rows    map[int64]int64
	columns []driver.TargetColumn
	book    book
	locked  bool
}

func (*store) Traits() schema.Target {
	// Quote only tells a schema whether two names are spelt alike.
	dialect := driver.Dialect{FoldName: strings.ToLower, Quote: strconv.Quote, TypeName: driver.Type.String}
	return schema.Target{Dialect: &dialect}
}

func (*store) CheckSettings(plan.Table) error                                   { return nil }
func (*store) Describe(commit.Outline) plan.Writes                              { return plan.Writes{} }
func (s *store) Inspect(context.Context) (commit.Reader, error)                 { return s, nil }
func (s *store) Connect(context.Context, commit.Report) (commit.Session, error) { return s, nil }
func (*store) Close() error                                                     { return nil }
func (*store) EnsureLedger(context.Context, string, ledger.Parts) error         { return nil }
func (s *store) Rows(schema.Layout) commit.Counter                              { return counter{rows: s.rows} }

func (s *store) Table(_ context.Context, name driver.Name) (schema.ExistingTable, error) {
	return schema.ExistingTable{Name: name, Columns: s.columns, Entry: s.book.entry}, nil
}

func (s *store) Lock(context.Context, []driver.Name, commit.Claim) (func(), error) {
	s.locked = true
	return func() { s.locked = false }, nil
}

func (s *store) Record(_ context.Context, _ string, change func(ledger.Writer) error) error {
	return change(&s.book)
}

func (s *store) Begin(ctx context.Context, work commit.Work) (commit.Commit, error) {
	if !s.locked {
		return nil, errors.New("the table is not locked")
	}
	c := &pending{store: s, rows: map[int64]int64{}, columns: s.columns}
	maps.Copy(c.rows, s.rows)
	_, err := c.Write(ctx, work.Shape, nil)
	return c, err
}

type book struct {
	ledger.Writer
	entry *ledger.Entry
	last  plan.Load
}

func (*book) MarkInterrupted(context.Context, driver.Name) error { return nil }

func (b *book) Record(_ context.Context, load plan.Load) error {
	b.last = load
	return nil
}

type counter struct {
	commit.Counter
	rows map[int64]int64
}

func (c counter) CountCurrent(context.Context) (int64, error) { return int64(len(c.rows)), nil }

// HasRepeats finds none, since the rows are kept by their key.
func (counter) HasRepeats(context.Context) (bool, error) { return false, nil }

func (c counter) Measure(context.Context) (commit.Measure, error) {
	return commit.Measure{Rows: int64(len(c.rows))}, nil
}

func (c counter) Sum(context.Context) (sum ledger.TableSum, _ error) {
	for id, qty := range c.rows {
		sum.Live = sum.Live.Plus(driver.Sum{Rows: 1, Hashes: xxh3.HashString(fmt.Sprint(id, qty))})
	}
	return sum, nil
}

func (c counter) EachLive(
	_ context.Context, _ []driver.Field, _ strategy.Scope, visit func(driver.Row, int64) error,
) error {
	for id, qty := range c.rows {
		row := driver.Row{{String: fmt.Sprint(id), Valid: true}, {String: fmt.Sprint(qty), Valid: true}}
		if err := visit(row, 0); err != nil {
			return err
		}
	}
	return nil
}

// pending is a commit, which works on a copy of the table.
type pending struct {
	store       *store
	rows, stage map[int64]int64
	columns     []driver.TargetColumn
}

func (c *pending) Rows() commit.Counter { return counter{rows: c.rows} }
func (*pending) Rollback()              {}

func (c *pending) Finish(_ context.Context, books commit.Bookkeeping) (commit.State, error) {
	c.store.rows, c.store.columns = c.rows, c.columns
	c.store.book.entry, c.store.book.last = &books.Entry, books.Load(true)
	return commit.Committed, nil
}

func (c *pending) Write(
	ctx context.Context, operations []strategy.Operation, rows commit.Rows,
) (counts commit.Counts, err error) {
	for _, operation := range operations {
		switch o := operation.(type) {
		case strategy.CreateTable:
			for _, field := range o.Fields {
				c.columns = append(c.columns, driver.TargetColumn{
					Name: field.Name, Type: field.Type, Native: field.Type.String(),
				})
			}
		case strategy.AddIndex, strategy.AlterTable, strategy.Findings, strategy.FindAbsent, strategy.Guard:
		case strategy.ClearTable:
			clear(c.rows)
		case strategy.Insert:
			counts.Inserted, err = rows.Send(ctx, driver.Write{}, into(c.rows))
		case strategy.Stage:
			c.stage = map[int64]int64{}
			_, err = rows.Send(ctx, driver.Write{}, into(c.stage))
		case strategy.RemoveAbsent:
			counts.Deleted = int64(len(c.rows))
			maps.DeleteFunc(c.rows, func(id, _ int64) bool { _, staged := c.stage[id]; return !staged })
			counts.Deleted -= int64(len(c.rows))
		case strategy.Upsert:
			c.upsert(&counts)
		default:
			err = fmt.Errorf("unexpected %T", o)
		}
		if err != nil {
			break
		}
	}
	return counts, err
}

func (c *pending) upsert(counts *commit.Counts) {
	for id, qty := range c.stage {
		if was, found := c.rows[id]; !found {
			counts.Inserted++
		} else if was != qty {
			counts.Updated++
		}
		c.rows[id] = qty
	}
}

func into(rows map[int64]int64) commit.Loader {
	return func(_ context.Context, write driver.Write) (written int64, err error) {
		for {
			batch, err := write.Next()
			if errors.Is(err, io.EOF) {
				return written, nil
			}
			if err != nil {
				return written, err
			}
			for i, id := range batch.Column(0).(*array.Int64).Int64Values() {
				rows[id] = batch.Column(1).(*array.Int64).Value(i)
			}
			written += batch.NumRows()
			batch.Release()
		}
	}
}
