/* The processors that this process may run on. */
#ifndef IR_BASE_PROCESSORS_H
#define IR_BASE_PROCESSORS_H

#include <pthread.h>

int processors_count(void);

/* Linux often queues a new thread behind its parent for a millisecond or more, while another
 * processor is idle. So a thread is created with attributes that exclude the parent's processor,
 * and once it runs it takes all of the parent's again. */
void processors_exclude_own(pthread_attr_t *attributes);
void processors_take_from(pthread_t parent);

#endif
