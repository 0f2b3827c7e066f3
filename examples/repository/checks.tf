# Inside the check, this would be read again by every apply, and no plan would be empty.
data "dataload_loads" "orders" {
  source = dataload_source.shop.handle
  # Naming the resource makes it wait for a load that is due.
  table = dataload_table.orders.table
}

# A table loads only when its source changes, so this also warns when orders stop arriving.
check "orders_are_fresh" {
  assert {
    condition = anytrue([
      for load in data.dataload_loads.orders.loads :
      timecmp(timeadd(load.ended_at, var.max_age), plantimestamp()) > 0 if load.status == "succeeded"
    ])
    error_message = "No load of orders has succeeded in the last ${var.max_age}."
  }
}
