package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dataload/engine/plan"
)

func changesAttribute(description, table string) schema.SingleNestedAttribute {
	return optionalObject(description+" See [Capturing changes](../guides/changes.md).", map[string]schema.Attribute{
		"from": requiredText("`wal` for Postgres's logical replication, `table` for a change table that " +
			"triggers fill, or `rows` when the rows being loaded are themselves changes."),
		"table": optionalText(table),
		"order_column": optionalText("The column that grows with each change. With `rows` it is the cursor, " +
			"and without it changes count in the order read."),
		"operation_column": optionalText("The column that says what each change is. It is not loaded."),
		"upsert_values": filledList("Its values for an insert or an update, letter case ignored. Defaults to `I`, " +
			"`U`, `insert`, `update` and `upsert`."),
		"delete_values": filledList("Its values for a delete. Defaults to `D` and `delete`."),
		"on_delete": optionalText("`delete` (the default) deletes the row, " +
			"`mark` keeps it and sets `_deleted_at`, and `ignore` keeps it as it was."),
	})
}

type changesModel struct {
	From            types.String `tfsdk:"from"`
	Table           types.String `tfsdk:"table"`
	OrderColumn     types.String `tfsdk:"order_column"`
	OperationColumn types.String `tfsdk:"operation_column"`
	UpsertValues    []string     `tfsdk:"upsert_values"`
	DeleteValues    []string     `tfsdk:"delete_values"`
	OnDelete        types.String `tfsdk:"on_delete"`
}

func (m *changesModel) settings() plan.Changes {
	if m == nil {
		return plan.Changes{}
	}
	return plan.Changes{
		From: plan.ChangeOrigin(m.From.ValueString()), Table: m.Table.ValueString(),
		OrderColumn: m.OrderColumn.ValueString(), OperationColumn: m.OperationColumn.ValueString(),
		UpsertValues: m.UpsertValues, DeleteValues: m.DeleteValues,
		OnDelete: plan.DeletePolicy(m.OnDelete.ValueString()),
	}
}
