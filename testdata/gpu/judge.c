/* Runs each function of threads.py on a device of tirsched's own driver, and its namesake of
 * serial.py in C. The script gives EMITTED, DEVICE and the list FUNCTIONS. */
#define TIRSCHED_CODE_SIZE 16
#define TIRSCHED_TEXT_SIZE 4000
#include "../../cli/native/driver/reports.inl"

#include EMITTED
#include DEVICE
#include "serial.h"

#include <stdio.h>

enum { CELLS = 2048, N = 37 };

typedef int (*Threads)(QUEUE, INPUT, OUTPUT, int32_t);
typedef int (*Serial)(const float *, float *, int32_t);

static int judge(const char *name, Threads threads, Serial serial, void *queue)
{
    static float input[CELLS], got[CELLS], want[CELLS];
    static void *memory[2];
    for (int i = 0; i < CELLS; i++) {
        input[i] = (float)((int)((uint32_t)(i + 1) * 2654435761u >> 16) % 17 - 8);
        got[i] = want[i] = (float)(i % 5);
    }
    TIR_TRY(serial(input, want, N));
    TIR_TRY(tirsched_upload(&memory[0], input, sizeof input));
    TIR_TRY(tirsched_upload(&memory[1], got, sizeof got));
    TIR_TRY(threads((QUEUE)queue, (INPUT)memory[0], (OUTPUT)memory[1], N));
    TIR_TRY(tirsched_download(memory[1], got, sizeof got));
    int wrong = 0, changed = 0;
    for (int i = 0; i < CELLS; i++) {
        wrong += got[i] != want[i];
        changed += got[i] != (float)(i % 5);
    }
    printf("%s: %d cells changed, %d wrong\n", name, changed, wrong);
    return 0;
}

int main(void)
{
    void *queue;
    int status = tirsched_open(&queue);
#define X(name) status = status ? status : judge(#name, tir_##name, serial_##name, queue);
    FUNCTIONS
    if (status)
        printf("status %d: %s\n", status, tirsched_report.text);
    return status != 0;
}
