package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dataload/engine/plan"
)

// planUnknown plans a table whose settings are not all known. It leaves the decision to the plan that Terraform makes
// during apply.
func planUnknown(ctx context.Context, table plan.Table, unknown unknowns, resp *resource.ModifyPlanResponse) {
	id := types.StringValue(table.Target().String())
	if unknown.include("source", "table", "target_table") || isAmbiguous(table) {
		id = types.StringUnknown()
	}
	tableOutputs{
		ID: id, Load: types.StringUnknown(), TargetColumns: types.ListUnknown(types.StringType),
		Effects: types.ListUnknown(effectType), CursorMax: types.StringUnknown(), RowsLoaded: types.Int64Unknown(),
		LoadID: types.StringUnknown(),
	}.set(ctx, &resp.Plan, &resp.Diagnostics)
}

// set leaves the other attributes as they are, since some may be unknown.
func (o tableOutputs) set(ctx context.Context, planned *tfsdk.Plan, diagnostics *diag.Diagnostics) {
	for name, value := range map[string]attr.Value{
		"id": o.ID, "load": o.Load, "target_columns": o.TargetColumns, "effects": o.Effects,
		"cursor_max": o.CursorMax, "rows_loaded": o.RowsLoaded, "load_id": o.LoadID,
	} {
		diagnostics.Append(planned.SetAttribute(ctx, path.Root(name), value)...)
	}
}

// assumeUnchanged gives the unknown attributes their last values, so that the rest can be checked
// and the columns reviewed. It reports false when one of them bears on the columns.
func assumeUnchanged(table, before *plan.Table, unknown unknowns) bool {
	if before == nil {
		before = &plan.Table{}
	}
	for attribute := range unknown {
		switch attribute {
		case "triggers":
			table.Triggers = before.Triggers
		case "description":
			table.Description = before.Description
		case "filter":
			table.Filter = before.Filter
		case "backfill":
			table.Backfill = plan.Backfill{}
		default:
			return false
		}
	}
	return true
}
