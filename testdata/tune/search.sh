# A recipe's space is searched to its end. Whatever fails is recorded, and the fastest is applied.
. setup.bash
export TILE_2=20 TILE_3=unbuildable TILE_4=crash TILE_5=10 TILE_6=hang TILE_7=wrong TILE_8=90
tune scale.py -r space.yaml --database db | sed 's/ is [-0-9]* in the first.*//'
records db | sort
echo '== with or without the recipe'
tile_applied scale.py --database db
tile_applied scale.py --database db -r space.yaml
echo '== other steps are not replaced'
tile_applied scale.py --database db -r space.yaml -D 'tiles=[10]' -D 'probs=[1]'
echo '== a second run finds nothing left to measure'
rm built
tune scale.py -r space.yaml --database db --format json
sort built | xargs
echo '== a leader that has become slower gives way'
TILE_5=25 tune scale.py -r space.yaml --database db --format csv
tile_applied scale.py --database db
echo '== and so does one that fails when it is started again'
TILE_2=12 TILE_5=flaky tune scale.py -r space.yaml -D 'tiles=[2, 5]' -D 'probs=[1, 1]' --database flaky
records flaky
tile_applied scale.py --database flaky
ls tmp
