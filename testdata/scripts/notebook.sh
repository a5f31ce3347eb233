# A notebook runs cell by cell, and a message names the cell.
set +e
tirsched script notebook.ipynb -D tile=4
tirsched script notebook.ipynb
tirsched script notebook.ipynb --diagnostics json
tirsched show notebook.ipynb
tirsched fmt -i notebook.ipynb
echo "[exit $?]"
