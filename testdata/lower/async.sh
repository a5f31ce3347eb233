# A producer runs a round ahead, beside its consumer.
. ./lower.bash
lower blur 'sch.compute_at("D", "B.i")' 'getattr(sch, "async")("D")'
