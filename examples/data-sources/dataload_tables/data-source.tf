# Through a local value, Terraform reads the tables in the first plan. Named directly, a connection that is yet to be
# created would put that off until the apply.
locals {
  shop = dataload_connection.shop.handle
}

data "dataload_tables" "shop" {
  from    = local.shop
  include = ["public.*"]
}

# Tables that have an updated_at load by it, and the others are replaced.
resource "dataload_table" "shop" {
  for_each      = dataload_source.shop.tables
  source        = dataload_source.shop.handle
  table         = each.key
  cursor_column = contains(data.dataload_tables.shop.tables[each.key].columns, "updated_at") ? "updated_at" : null
}
