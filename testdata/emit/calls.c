/* Calls the functions of calls.py. */
#include "calls.h"

#include <stdio.h>

int report(const char *text, int at);
int report(const char *text, int at)
{
    return printf("%s%d\n", text, at);
}

int main(void)
{
    int32_t numbers[] = {1, 9, 4};
    float sizes[] = {8, 27, -64};
    printf("status %d\n", my_main(numbers, 5, sizes, 0, 3));
    printf("%d %d %d; %g %g %g\n", numbers[0], numbers[1], numbers[2], sizes[0], sizes[1],
           sizes[2]);
    printf("status %d\n", my_main(numbers, 0, sizes, 0, 3));
    return 0;
}
