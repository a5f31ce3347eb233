. ./steps.bash
mkdir lib
cat >lib/tiles.yaml <<'YAML'
include: sizes.yaml
define:
  tile:
    params: {loop: D.j, by: $width}
    steps:
      - split: {loop: $loop, factors: [null, $by], as: [outer, inner]}
  tile_and_unroll:
    params: [loop]
    steps:
      - {use: tile, with: {loop: $loop}}
      - unroll: inner
YAML
echo 'params: {width: 2}' >lib/sizes.yaml
echo '- parallel: C.i' >lib/parallel.yaml
echo 'sch.unroll(sch.get_loops("C")[2])' >lib/unroll.py

steps 'defaults; names stay bound; paths are relative to the including file' <<'YAML'
include: lib/tiles.yaml
steps:
  - use: tile
  - vectorize: inner
  - use: tile_and_unroll
    with: {loop: C.i}
YAML
steps 'the including file overrides params' <<'YAML'
include: [lib/tiles.yaml]
params: {width: 5}
steps: [{use: tile}]
YAML
steps 'and definitions' <<'YAML'
include: lib/tiles.yaml
define:
  tile: {params: [loop], steps: [{split: {loop: $loop, factors: [1, null], as: [_, inner]}}]}
steps: [{use: tile_and_unroll, with: {loop: D.i}}]
YAML
steps 'included steps run first, and once; a trace can be included' --depfile deps <<'YAML'
steps: [{unroll: D.j}]
include: [lib/parallel.yaml, lib/unroll.py, ./lib/../lib/parallel.yaml]
YAML
cat deps
steps 'an optional use is undone as a whole' <<'YAML'
define:
  both: [{unroll: D.j}, {parallel: C.k}]
steps:
  - {use: both, optional: true}
  - parallel: D.i
YAML
steps 'a mistake shows the uses that led to it' <<'YAML'
include: lib/tiles.yaml
steps: [{use: tile, with: {by: 0.5}}]
YAML
mistake 'and so does a refusal' <<'YAML'
include: lib/tiles.yaml
steps: [{use: tile_and_unroll, with: {loop: D.x}}]
YAML
mistake 'a missing argument' <<<'{include: lib/tiles.yaml, steps: [{use: tile_and_unroll}]}'
mistake 'an unknown argument' <<<'{include: lib/tiles.yaml, steps: [{use: tile, with: {bye: 2}}]}'
mistake 'an unknown list' <<<'{include: lib/tiles.yaml, steps: [{use: tiel}]}'
mistake 'a list as a step' <<<'{include: lib/tiles.yaml, steps: [tile]}'
mistake 'a cycle of uses' <<'YAML'
define: {a: [{use: b}], b: [{use: c}], c: [{use: a}]}
steps: [{use: a}]
YAML
echo 'include: ../r.yaml' >lib/back.yaml
mistake 'a cycle of includes' <<<'include: lib/back.yaml'
mistake 'a missing file' <<<'include: lib/absent.yaml'
mistake 'a folder' <<<'include: lib'
