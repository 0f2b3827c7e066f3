package verify

import (
	"context"
	"errors"
	"slices"
	"time"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/feed"
	"terraform-provider-dataload/engine/plan"
)

// Look implements feed.Feed.
func (f *Feed) Look(ctx context.Context, state feed.State) (plan.Finding, error) {
	found, err := f.look(ctx, f.table(state))
	if err == nil {
		f.seen = &found
	}
	return found, err
}

func (f *Feed) look(ctx context.Context, t table) (found plan.Finding, err error) {
	// A load is due anyway for a table that is in the middle of one, or has been edited.
	surveys := t.isWatched() && !t.goesByValues() && !t.Existing.Last().Progress.Unfinished &&
		(t.everyPlan() || t.OnlyView)
	limited := t.Table.Limit > 0 && t.Cursor != nil && !t.TargetOnly
	if !surveys || limited || t.TargetOnly || !t.TakesOver || t.AsChanges != nil {
		if found, err = f.Feed.Look(ctx, t.state); err != nil {
			return found, err
		}
	}
	// The first release took its fingerprints in another way, so that they differ says nothing.
	if found.Waiting != nil && found.Waiting.Kind == plan.LateChanges && t.isWatched() && t.record == nil {
		found.Waiting = nil
	}
	switch {
	case t.keepsRecord() && t.isDue(time.Now()):
		found.Compare = []plan.Reason{{Kind: plan.ComparisonDue}}
	case t.Verifies() && found.Behind != "" && !t.everyPlan():
		found.Compare = []plan.Reason{{Kind: plan.SourceFellBehind}}
	case t.fallsShort(found):
	case surveys && limited:
		return f.compare(ctx, t, plan.Finding{})
	case surveys:
		return f.compare(ctx, t, found)
	}
	return found, nil
}

// questions leaves out the source's sum where it would only say that every hash must be listed: while changes are
// waiting, and in a load whose plan had to list them.
func (f *Feed) questions(t table, checksTarget, waiting bool) questions {
	planned := f.request.Planned
	listed := planned.LoadID == t.Existing.Last().LoadID && planned.Counted != nil && planned.Counted.Listed
	return questions{target: checksTarget, source: !waiting && !listed}
}

// compare adds what a survey shows to what the feed itself has found. A plan goes on to count the rows.
func (f *Feed) compare(ctx context.Context, t table, found plan.Finding) (plan.Finding, error) {
	waiting := found.Waiting != nil || found.Recopy != nil
	s, err := f.survey(ctx, t, f.questions(t, t.everyPlan(), waiting))
	if isMisfit(err) && t.Outgrown(err) == nil {
		// A source that is hashed here has been read. The load will meet the same value, and record its failure.
		found.Compare = []plan.Reason{{Kind: plan.SourceDiffers}}
		return found, nil
	}
	if err != nil {
		return found, err
	}
	found.LoadID, found.Damaged, found.Scope = t.Existing.Last().LoadID, s.isDamaged(t), s.scope(t)
	if s.edited || s.pastEdited {
		found.Compare = []plan.Reason{{Kind: plan.TargetDiffers}}
	}
	switch {
	case waiting || found.Scope == "":
		return found, nil
	case s.tooLarge:
		found.Differs = &plan.Reason{Kind: plan.SourceTooLarge}
		return found, nil
	case f.request.Session == nil && t.isCountable():
		counted, err := f.count(ctx, t, s)
		if err == nil {
			return counted.report(found, t, s), nil
		}
		// The load will meet the same value, and record its failure.
		if !isMisfit(err) || t.Outgrown(err) != nil {
			return found, err
		}
	}
	switch {
	case found.Scope == plan.RecentRows && found.Differs != nil:
		// The feed's own finding is all that there is to say.
	case s.changed:
		found.Compare = append(found.Compare, plan.Reason{Kind: plan.SourceDiffers})
	case len(found.Compare) == 0:
		found.Compare = []plan.Reason{{Kind: plan.NeverCompared}}
	}
	return found, nil
}

// isCountable reports whether the source's rows are those that the table should have.
func (t table) isCountable() bool {
	return t.AsChanges == nil && !t.Rules.Unmendable && (t.Strategy != plan.Replace || t.Complete)
}

// isMisfit reports whether a read failed at a value that cannot be loaded.
func isMisfit(err error) bool {
	failure, explained := errors.AsType[*driver.Error](err)
	return explained && !failure.Transient &&
		slices.Contains([]string{"column_types", "read.max_text_size", "read.max_binary_size"}, failure.Attribute)
}

// report puts the counts in the place of a finding's other reasons.
func (c counts) report(found plan.Finding, t table, s *survey) plan.Finding {
	alike := c.Differences == plan.Differences{}
	// Values and sums both say that nothing has changed, as after a restart of the server. A larger table still gets a
	// load, which records that, so that not every plan has to read it.
	if alike && s.onlyEra && !s.edited && !s.pastEdited && t.state.Rows < feed.FewRows {
		return found.Uncompared()
	}
	differ := plan.Reason{Kind: plan.RowsDiffer, Added: c.New, Changed: c.Changed, Removed: c.Gone, Edited: c.Edited}
	found.Counted, found.Scope, found.Compare = &c.Counted, c.scope, []plan.Reason{differ}
	if !alike && c.mixed {
		found.Compare = append(found.Compare, plan.Reason{Kind: plan.TargetDiffers})
	}
	return found
}
