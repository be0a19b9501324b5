/*
 * usage: jobserver [launcher]
 *
 * One server of a job service. It knows nothing of the others: it only offers a sensor and some
 * actuators, and the rules of jobs.mp do the managing.
 *
 *     load                   how many jobs it has, which share its time
 *     submit NAME SECONDS    take a new job
 *     suspend TICKET         put its newest job away, in the file job-TICKET
 *     start TICKET           go on with a job that any server has put away
 *
 * A launcher stands for a free machine. Its one actuator, create, starts a server.
 */
#include <probetop.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { JOBS_MAX = 64, SLICE_MS = 10, PATH_BYTES = 64 };

struct job {
    char name[32];
    long left_ms;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct job jobs[JOBS_MAX];
static int job_count;

static double read_load(void *context)
{
    (void)context;
    pthread_mutex_lock(&lock);

    int count = job_count;

    pthread_mutex_unlock(&lock);
    return count;
}

static bool add_job(const struct job *job, const char *how)
{
    pthread_mutex_lock(&lock);

    bool room = job_count < JOBS_MAX;

    if (room) {
        jobs[job_count++] = *job;
        printf("server %d %s job %s\n", getpid(), how, job->name);
    }
    pthread_mutex_unlock(&lock);
    return room;
}

static bool submit(void *context, int count, const char *const words[])
{
    struct job job = { .left_ms = count == 2 ? strtol(words[1], NULL, 10) : 0 };

    (void)context;
    if (job.left_ms <= 0 || job.left_ms > 1000000)
        return false;
    job.left_ms *= 1000;
    snprintf(job.name, sizeof job.name, "%s", words[0]);
    return add_job(&job, "takes");
}

/* A ticket is a number, so that it cannot name some other file. */
static FILE *open_ticket(int count, const char *const words[], const char *mode, char *path)
{
    if (count != 1 || strspn(words[0], "0123456789") != strlen(words[0]))
        return NULL;
    snprintf(path, PATH_BYTES, "job-%.20s", words[0]);
    return fopen(path, mode);
}

static bool suspend(void *context, int count, const char *const words[])
{
    char path[PATH_BYTES];

    (void)context;
    pthread_mutex_lock(&lock);

    FILE *file = job_count > 0 ? open_ticket(count, words, "wx", path) : NULL;
    bool saved = file && fwrite(&jobs[job_count - 1], sizeof *jobs, 1, file) == 1;

    saved = file && fclose(file) == 0 && saved;
    if (saved)
        printf("server %d suspends job %s\n", getpid(), jobs[--job_count].name);
    pthread_mutex_unlock(&lock);
    return saved;
}

static bool start(void *context, int count, const char *const words[])
{
    char path[PATH_BYTES];
    FILE *file = open_ticket(count, words, "r", path);
    struct job job = { "", 0 };
    bool found = file && fread(&job, sizeof job, 1, file) == 1;

    (void)context;
    if (file)
        fclose(file);
    job.name[sizeof job.name - 1] = '\0';
    return found && add_job(&job, "goes on with") && unlink(path) == 0;
}

/* The servers end with their launcher, so that the example leaves nothing behind. */
static bool create(void *context, int count, const char *const words[])
{
    pid_t server = fork();

    (void)count;
    (void)words;
    if (server == 0) {
        sigset_t none;

        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        execlp(context, context, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    return server > 0;
}

/* The jobs take turns. They work by sleeping, so the number of cores does not matter. */
static void serve(void)
{
    pt_sensor("load", read_load, NULL);
    pt_actuator("submit", submit, NULL);
    pt_actuator("suspend", suspend, NULL);
    pt_actuator("start", start, NULL);
    printf("server %d is up\n", getpid());
    for (int turn = 0;; turn++) {
        usleep(SLICE_MS * 1000);
        pthread_mutex_lock(&lock);
        turn = turn < job_count ? turn : 0;
        if (job_count > 0 && (jobs[turn].left_ms -= SLICE_MS) <= 0) {
            printf("server %d has finished job %s\n", getpid(), jobs[turn].name);
            memmove(&jobs[turn], &jobs[turn + 1], (size_t)(--job_count - turn) * sizeof *jobs);
        }
        pthread_mutex_unlock(&lock);
    }
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc == 1)
        serve();
    if (argc != 2 || strcmp(argv[1], "launcher") != 0) {
        fputs("usage: jobserver [launcher]\n", stderr);
        return EXIT_FAILURE;
    }
    signal(SIGCHLD, SIG_IGN);
    pt_actuator("create", create, argv[0]);
    for (;;)
        pause();
}
