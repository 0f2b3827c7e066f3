-- The tables whose last load failed, or was held, with the reason.
select target_table, started_at, error
from (
  select *, row_number() over (partition by target_table order by started_at desc) as recency
  from raw._dataload_loads
) loads
where recency = 1 and status = 'failed'
order by target_table
