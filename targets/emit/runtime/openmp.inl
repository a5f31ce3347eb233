#ifdef _OPENMP
#include <omp.h>
#define TIR_PRAGMA(words) _Pragma(#words)
#define OMP(clauses) TIR_PRAGMA(omp clauses)
#define tirsched_thread_count() omp_get_max_threads()
#define tirsched_thread_index() omp_get_thread_num()
#else
#define OMP(clauses)
#define tirsched_thread_count() 1
#define tirsched_thread_index() 0
#endif
