package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/connect"
	"terraform-provider-dataload/engine/internal/commit"
	"terraform-provider-dataload/engine/internal/decide"
	"terraform-provider-dataload/engine/internal/feed/changes"
	"terraform-provider-dataload/engine/internal/ownership"
	"terraform-provider-dataload/engine/internal/queue"
	"terraform-provider-dataload/engine/internal/run"
	"terraform-provider-dataload/engine/internal/strategy"
	"terraform-provider-dataload/engine/plan"
	"terraform-provider-dataload/engine/plan/text"
)

const retryDeadline = 30 * time.Second

// errSourceUnreached marks a load that ended before it could be recorded, although its target answers.
var errSourceUnreached = errors.New("the source could not be asked which database it is")

// retryPauses come between tries, and together outlast a server's restart.
var retryPauses = []time.Duration{250 * time.Millisecond, time.Second, 3 * time.Second, 6 * time.Second}

// Apply carries out a plan, on the rows that are there now but only in the plan's columns. A failure keeps the commits
// that finished, and the next Apply goes on from them. The result has its Warnings even then.
func (e *Engine) Apply(ctx context.Context, proposal *plan.Plan) (plan.Result, error) {
	if err := e.loads.Acquire(ctx, 1); err != nil {
		return plan.Result{}, err
	}
	defer e.loads.Release(1)
	report, warnings := e.newReport()
	apply := e.update
	switch {
	case proposal.Held != nil:
		apply = e.refuse
	case proposal.Loads:
		apply = e.loadWithRetries
	}
	result, err := apply(ctx, proposal, report)
	result.Warnings = warnings()
	err = e.scrub(err)
	if failure, explained := errors.AsType[*driver.Error](err); explained {
		stopped := fmt.Sprintf("This stopped the load of %s into %s.", proposal.Table.Table, proposal.Table.Target())
		failure.Why = strings.TrimSpace(stopped + " " + failure.Why)
	}
	return result, err
}

// newReport collects warnings from any goroutine, each once and without secrets.
func (e *Engine) newReport() (_ commit.Report, warnings func() []string) {
	var mutex sync.Mutex
	var collected []string
	warn := func(warning string) {
		mutex.Lock()
		defer mutex.Unlock()
		if warning = e.mask(errors.New(warning)).Error(); !slices.Contains(collected, warning) {
			collected = append(collected, warning)
		}
	}
	return commit.Report{Warn: warn, Log: e.options.Logger}, func() []string {
		mutex.Lock()
		defer mutex.Unlock()
		return collected
	}
}

// attempt is what a try at a load knows from its plan and from the tries before it.
type attempt struct {
	planned plan.Finding
	// byValues has a comparison read every row, and marks gives the table _deleted_at.
	byValues, marks bool
	// crowded has it read on one thread, since a database has run out of connections. Further readers could otherwise
	// take those that the same load needs later.
	crowded bool
}

// after returns the attempt that a failure asks for, if it asks for one that has not been made.
func (a attempt) after(failure error) (_ attempt, asked bool) {
	switch {
	case errors.Is(failure, strategy.ErrCompareWhole) && !a.byValues:
		a.byValues = true
	case errors.Is(failure, strategy.ErrNeedsMarks) && !a.marks:
		a.marks = true
	default:
		return a, false
	}
	return a, true
}

// loadWithRetries tries again after a lost connection, as long as nothing has been committed. It also
// goes on in another way when a commit asks for that.
func (e *Engine) loadWithRetries(ctx context.Context, proposal *plan.Plan, report commit.Report) (plan.Result, error) {
	journal := run.NewJournal(proposal.Settings(), e.options.Version)
	defer journal.Close()
	defer e.reportProgress(ctx, proposal.Table.Target(), journal)()
	var firstFailure time.Time
	way := attempt{planned: proposal.Seen}
	for try := 0; ; try++ {
		var result plan.Result
		err := e.queue.Do(ctx, queue.Loads, func() (err error) {
			result, err = e.tryLoad(ctx, proposal, way, journal, report)
			for next, asked := way.after(err); asked; next, asked = way.after(err) {
				way = next
				result, err = e.tryLoad(ctx, proposal, way, journal, report)
			}
			way.crowded = way.crowded || driver.IsTooManyConnections(err)
			return err
		})
		if try == 0 {
			firstFailure = time.Now()
		}
		exhausted := try == len(retryPauses) || time.Since(firstFailure) > retryDeadline ||
			driver.IsTooManyConnections(err)
		if !driver.IsTransient(err) || journal.Committed() || exhausted || connect.Pause(ctx, retryPauses[try]) != nil {
			if (errors.Is(err, errSourceUnreached) || neverBegan(err, journal)) && ctx.Err() == nil {
				e.recordRefusal(ctx, proposal.Settings(), e.scrub(err), report)
			}
			return result, err
		}
	}
}

// neverBegan reports whether a try only found no connection free, which is no failure for the history unless it lasts.
func neverBegan(err error, journal *run.Journal) bool {
	return driver.IsTooManyConnections(err) && !journal.Committed()
}

func (e *Engine) tryLoad(
	ctx context.Context, proposal *plan.Plan, way attempt, journal *run.Journal, report commit.Report,
) (plan.Result, error) {
	streams := e.streams(report)
	p, locked, err := e.lockFor(ctx, proposal, streams, report)
	if err != nil {
		return plan.Result{}, err
	}
	defer locked.Release()
	p.attempt = way
	if way.crowded {
		p.selection.Threads = 1
	}
	result, err := e.load(ctx, proposal, p, run.Load{Table: locked, Journal: journal}, report)
	switch _, again := way.after(err); {
	case again, neverBegan(err, journal):
	case err != nil:
		journal.Fail(ctx, locked, e.scrub(err))
	default:
		err = locked.ClearLeftovers(ctx)
		e.leaveFormerTarget(ctx, proposal, locked.Existing, report)
	}
	streams.AfterLoad(ctx, locked, proposal, locked.Existing)
	return result, err
}

// lockFor locks a plan's table, and refuses one that is not its own.
func (e *Engine) lockFor(
	ctx context.Context, proposal *plan.Plan, streams *changes.Streams, report commit.Report,
) (*preparation, *ownership.LockedTable, error) {
	p, err := e.newPreparation(ctx, proposal.Settings(), proposal.Before, streams)
	if err != nil {
		return nil, nil, err
	}
	locked, err := lock(ctx, p.target, ownership.Request{
		Claim: commit.Claim{Table: p.table}, Before: p.before, Parts: p.feed.Ledger(), Report: report,
	})
	if err != nil {
		return nil, nil, err
	}
	// This comes before anything that would record a failure in the history of another state's table.
	if _, err = p.origin(); err != nil {
		err = errors.Join(err, errSourceUnreached)
	} else {
		err = p.finder(locked).CheckOrigin(ctx, p.table, p.before, locked.Existing, p.origin)
	}
	if err != nil {
		locked.Release()
		return nil, nil, err
	}
	return p, locked, nil
}

func (e *Engine) load(
	ctx context.Context, proposal *plan.Plan, p *preparation, load run.Load, report commit.Report,
) (_ plan.Result, err error) {
	defer p.feed.Close()
	if load.Origin, err = p.origin(); err != nil {
		return plan.Result{}, err
	}
	err = p.prepare(ctx, &targetView{session: load.Table.Session}, load.Table.Existing)
	for _, warning := range p.warnings {
		report.Warn(warning)
	}
	if err == nil {
		err = checkReviewed(proposal, p.state.Schema)
	}
	if err != nil {
		return plan.Result{}, err
	}
	due, err := isDue(ctx, p)
	switch {
	case err != nil:
		return plan.Result{}, err
	case !due:
		return load.Table.Update(ctx, load.Origin)
	}
	if err := p.checkLoad(); err != nil {
		return plan.Result{}, err
	}
	for _, warning := range e.memoryWarnings(p.explanation) {
		report.Warn(text.Warning(p.table, warning))
	}
	load.Feed, load.State, load.Options = p.feed, p.state, e.runOptions(p)
	result, err := load.Run(ctx)
	return result, cmp.Or(p.state.Schema.Outgrown(err), p.state.Schema.Unsized(err))
}

// isDue looks at the source if nothing else calls for a load. Another apply, or the one whose state was lost, may have
// done the work already.
func isDue(ctx context.Context, p *preparation) (bool, error) {
	if facts := p.facts(p.feed.Seen()); facts.Outlook.AlwaysCommits || len(decide.Reasons(facts)) > 0 {
		return true, nil
	}
	seen, err := p.feed.Look(ctx, p.state)
	return len(decide.Reasons(p.facts(seen))) > 0, err
}

// update applies the plans that load nothing. Most edits need no writing at all.
func (e *Engine) update(ctx context.Context, proposal *plan.Plan, report commit.Report) (plan.Result, error) {
	table, before := proposal.Table, proposal.Before
	edited := before != nil && (ownership.NeedsUpdate(*before, table) || changes.Readdressed(*before, table))
	if proposal.Action != plan.Update && !edited {
		return proposal.Current, nil
	}
	var result plan.Result
	err := e.queue.Do(ctx, queue.Others, func() (err error) {
		result, err = e.tryUpdate(ctx, proposal, report)
		return err
	})
	return result, err
}

func (e *Engine) tryUpdate(ctx context.Context, proposal *plan.Plan, report commit.Report) (plan.Result, error) {
	p, locked, err := e.lockFor(ctx, proposal, nil, report)
	if err != nil {
		return plan.Result{}, err
	}
	defer locked.Release()
	origin, err := p.origin()
	if err != nil {
		return plan.Result{}, err
	}
	result, err := locked.Update(ctx, origin)
	if err != nil {
		return result, err
	}
	return result, locked.ClearLeftovers(ctx)
}
