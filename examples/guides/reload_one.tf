locals {
  # To reload a table once, add it here or change its value. The entry may then stay or go.
  reloads = { "public.orders" = "2026-03-14, after the repricing" }
}

resource "dataload_table" "shop" {
  for_each        = dataload_source.shop.tables
  source          = dataload_source.shop.handle
  table           = each.key
  rebuild_trigger = lookup(local.reloads, each.key, null)
}
